add_subdirectory(${PROJECT_SOURCE_DIR}/tests/wire ${PROJECT_BINARY_DIR}/tests/wire)
