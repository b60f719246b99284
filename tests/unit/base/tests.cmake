hebbd_unit_test(base base)
