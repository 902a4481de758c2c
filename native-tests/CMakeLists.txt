find_package(Catch2 QUIET)
jstk_require(Catch2_FOUND catch2)

file(GLOB unit_sources CONFIGURE_DEPENDS */*_test.cpp)
add_executable(jstk_unit_tests ${unit_sources})
target_include_directories(jstk_unit_tests PRIVATE .)
target_link_libraries(jstk_unit_tests PRIVATE jstk_capture jstk_output Catch2::Catch2WithMain)
target_compile_options(jstk_unit_tests PRIVATE -O1 -fomit-frame-pointer -fno-optimize-sibling-calls)

# What check_signal_safety.sh must reject.
add_library(jstk_planted_malloc STATIC planted_malloc.cpp)
