hebbd_layer(base USES m)
hebbd_layer(learn USES base)
hebbd_layer(maze USES learn)
hebbd_layer(arena USES learn)
hebbd_layer(worlds USES maze arena)

# With only 16 registers, the arena's lanes gain 5% if gcc orders their instructions first.
if(TARGET arena_avx2 AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  target_compile_options(arena_avx2 PRIVATE -fschedule-insns -fsched-pressure)
endif()

hebbd_layer(rule USES base)
file(GLOB library_rules CONFIGURE_DEPENDS rule/library/*.py)
foreach(file ${library_rules})
  cmake_path(GET file STEM name)
  hebbd_embed(rule rule_library_${name} ${file})
endforeach()
# The machine's handlers jump to each other, which gcc only does when it optimises. They pass whole
# vectors, but never to code that was built for another instruction set.
foreach(level ${simd_levels})
  target_compile_options(rule_${level} PRIVATE -Wno-psabi
                         $<$<C_COMPILER_ID:GNU>:-O3 -Wno-maybe-uninitialized>)
endforeach()
