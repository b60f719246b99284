find_package(box2d REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_executable(bench_scale ${sources} ${CMAKE_CURRENT_LIST_DIR}/../maze/box2d_peer.cpp)
target_link_libraries(bench_scale maze_oracle arena_oracle box2d::box2d)

# The floor may use all of the processor that it runs on.
set(native -march=native)
if(avx512 IN_LIST simd_levels)
  list(APPEND native -mprefer-vector-width=512)
endif()
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/floor.c PROPERTIES COMPILE_OPTIONS "${native}")
