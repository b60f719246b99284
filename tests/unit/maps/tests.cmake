hebbd_unit_test(maps maps)
