# hebbd_embed(TARGET SYMBOL FILE)
#
# Puts a file into the binary as `const char SYMBOL[]`, followed by a NUL that
# `const size_t SYMBOL_size` does not count.
function(hebbd_embed target symbol file)
  cmake_path(ABSOLUTE_PATH file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}.c)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
__asm__(".pushsection .rodata\n"
        ".global @symbol@, @symbol@_size\n"
        "@symbol@: .incbin \"@file@\"\n"
        "1: .byte 0\n"
        ".balign 8\n"
        "@symbol@_size: .dc.a 1b - @symbol@\n"
        ".popsection\n");
]])
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file})
  target_sources(${target} PRIVATE ${source})
endfunction()
