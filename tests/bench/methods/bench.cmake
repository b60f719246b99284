add_executable(bench_methods ${CMAKE_CURRENT_LIST_DIR}/floor.c)
target_link_libraries(bench_methods sessions PkgConfig::sqlite)
