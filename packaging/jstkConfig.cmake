# Defines jstk::jstk. Add the JDK's include folders yourself, since jstk.h includes jvmti.h.
get_filename_component(jstk_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET jstk::jstk)
  add_library(jstk::jstk SHARED IMPORTED)
  set_target_properties(jstk::jstk PROPERTIES IMPORTED_LOCATION "${jstk_PREFIX}/lib/libjstk.so"
                        IMPORTED_SONAME libjstk.so INTERFACE_INCLUDE_DIRECTORIES "${jstk_PREFIX}/include")
endif()
