add_executable(rule_runner runner.c)
target_link_libraries(rule_runner rule_rig codec)
