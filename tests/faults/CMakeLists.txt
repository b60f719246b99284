add_library(failing_disk MODULE failing_disk.c)
set_target_properties(failing_disk PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} COMPILE_OPTIONS "-Wall" LINK_OPTIONS "")
