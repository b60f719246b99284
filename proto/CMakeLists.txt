hebbd_library(cjson libcjson)

hebbd_layer(json USES PkgConfig::cjson)
hebbd_layer(rpc USES json)
