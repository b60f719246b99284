hebbd_layer(base USES m)
hebbd_layer(learn USES base)
hebbd_layer(maze USES learn)
hebbd_layer(arena USES learn)
hebbd_layer(worlds USES maze arena)

# With only 16 registers, the arena's lanes gain 5% if gcc orders their instructions first.
if(TARGET arena_avx2 AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  target_compile_options(arena_avx2 PRIVATE -fschedule-insns -fsched-pressure)
endif()
