find_package(box2d REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_executable(bench_scale ${sources} ${CMAKE_CURRENT_LIST_DIR}/../maze/box2d_peer.cpp)
target_link_libraries(bench_scale maze_oracle arena_oracle box2d::box2d)
