# Defines jstk::jstk. jstk.h includes jvmti.h, which is taken from JAVA_HOME or from the JDK on the PATH.
get_filename_component(jstk_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
find_program(jstk_JAVAC javac)
get_filename_component(jstk_JAVA_BIN "${jstk_JAVAC}" REALPATH)
get_filename_component(jstk_JAVA_BIN "${jstk_JAVA_BIN}" DIRECTORY)
find_path(jstk_JDK_INCLUDE jvmti.h HINTS ENV JAVA_HOME "${jstk_JAVA_BIN}/.." PATH_SUFFIXES include)
if(NOT jstk_JDK_INCLUDE)
  set(jstk_FOUND FALSE)
  set(jstk_NOT_FOUND_MESSAGE "jstk.h needs a JDK's jvmti.h; set JAVA_HOME")
elseif(NOT TARGET jstk::jstk)
  add_library(jstk::jstk SHARED IMPORTED)
  set_target_properties(jstk::jstk PROPERTIES IMPORTED_LOCATION "${jstk_PREFIX}/lib/libjstk.so" IMPORTED_SONAME libjstk.so
                        INTERFACE_INCLUDE_DIRECTORIES "${jstk_PREFIX}/include;${jstk_JDK_INCLUDE};${jstk_JDK_INCLUDE}/linux")
endif()
