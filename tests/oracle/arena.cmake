add_library(arena_oracle STATIC ${CMAKE_CURRENT_LIST_DIR}/arena.c
                                ${CMAKE_CURRENT_LIST_DIR}/arena_trials.c)
target_include_directories(arena_oracle PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(arena_oracle PRIVATE -Wno-double-promotion)
target_link_libraries(arena_oracle PUBLIC arena)
