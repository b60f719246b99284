hebbd_unit_test(json json base)
