add_executable(bench_autonomous ${CMAKE_CURRENT_LIST_DIR}/main.c)
target_link_libraries(bench_autonomous maze_oracle)
