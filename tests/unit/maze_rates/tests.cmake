# Thousands of whole trials, which sanitizers would stretch to minutes.
if(NOT HEBBD_SANITIZE)
  hebbd_unit_test(maze_rates maze_oracle)
endif()
