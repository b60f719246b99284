hebbd_unit_test(base base)
target_include_directories(test_base PRIVATE ${PROJECT_SOURCE_DIR}/tests)
