jstk_import(cli11 libcli11-dev CLI/CLI.hpp)
jstk_import(elfutils libdw-dev elfutils/libdwelf.h dw elf)
jstk_import(fmt libfmt-dev fmt/format.h)
target_compile_definitions(fmt INTERFACE FMT_HEADER_ONLY)

jstk_layer(jstk_remote FOLDER remote USES jstk_dump Threads::Threads)
jstk_layer(jstk_target FOLDER target USES jstk_remote)
jstk_layer(jstk_attach FOLDER attach USES jstk_target)
jstk_layer(jstk_render FOLDER render USES jstk_symbols elfutils fmt)
jstk_layer(jstk_commands FOLDER commands USES jstk_attach jstk_render jstk_output)

add_executable(jstk main.cpp)
target_link_libraries(jstk PRIVATE jstk_commands cli11)
add_dependencies(jstk jstk_agent)
