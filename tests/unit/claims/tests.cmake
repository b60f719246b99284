hebbd_unit_test(claims claims)
