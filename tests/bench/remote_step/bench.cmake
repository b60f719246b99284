add_executable(bench_remote_step ${CMAKE_CURRENT_LIST_DIR}/bare.c)
