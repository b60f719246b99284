add_library(rule_rig STATIC ${CMAKE_CURRENT_LIST_DIR}/rule_rig.c)
target_include_directories(rule_rig PUBLIC ${CMAKE_CURRENT_LIST_DIR})
target_link_libraries(rule_rig PUBLIC rule)
