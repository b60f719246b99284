hebbd_unit_test(rpc rpc)
