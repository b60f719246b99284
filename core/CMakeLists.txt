hebbd_layer(base USES m)
hebbd_layer(learn USES base)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS worlds/worlds.h)
file(READ worlds/worlds.h table)
string(REGEX MATCHALL " X\\([a-z0-9_]+\\)" world_names "${table}")
list(TRANSFORM world_names REPLACE " X\\((.+)\\)" "\\1")
foreach(name ${world_names})
  hebbd_layer(${name} USES learn)
endforeach()
hebbd_layer(worlds USES ${world_names})

# With only 16 registers, the arena's lanes gain 5% if gcc orders their instructions first.
if(TARGET arena_avx2 AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  target_compile_options(arena_avx2 PRIVATE -fschedule-insns -fsched-pressure)
endif()

# gcc would turn a loop over the lanes into memcpy or memset, whose narrow stores stall the next load
# of a whole vector. It would also copy the code after a comparison for each outcome.
set_source_files_properties(
  maze/robot_lanes.simd.c PROPERTIES COMPILE_OPTIONS
  "$<$<C_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns;-fno-thread-jumps>")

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
