hebbd_unit_test(scheduler scheduler)
