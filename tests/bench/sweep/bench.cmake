add_executable(bench_sweep ${CMAKE_CURRENT_LIST_DIR}/bare.c)
target_link_libraries(bench_sweep experiments)
