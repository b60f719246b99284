add_executable(bench_damage ${CMAKE_CURRENT_LIST_DIR}/main.c)
target_link_libraries(bench_damage maze_oracle arena)
