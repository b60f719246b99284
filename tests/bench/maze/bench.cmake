find_package(box2d REQUIRED)
add_executable(bench_maze ${CMAKE_CURRENT_LIST_DIR}/main.c ${CMAKE_CURRENT_LIST_DIR}/box2d_peer.cpp)
target_link_libraries(bench_maze maze_oracle box2d::box2d)
