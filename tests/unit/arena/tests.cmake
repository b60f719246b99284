hebbd_unit_test(arena arena_oracle)
target_compile_options(test_arena PRIVATE -Wno-double-promotion)
if(HEBBD_SANITIZE) # billions of ticks, through code that the other tests cover
  set_source_files_properties(arena/claims_test.c PROPERTIES HEADER_FILE_ONLY ON)
endif()
