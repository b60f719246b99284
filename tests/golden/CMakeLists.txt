file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(golden ${sources})
target_link_libraries(golden worlds maze_track rule_rig)
add_test(NAME golden COMMAND golden)
