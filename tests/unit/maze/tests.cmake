hebbd_unit_test(maze maze_oracle)
