hebbd_library(cjson libcjson)
hebbd_library(crypto libcrypto) # for base64, at nine times libsodium's speed
find_package(dragonbox REQUIRED)

hebbd_layer(json USES PkgConfig::cjson PRIVATE PkgConfig::crypto dragonbox::dragonbox unistring m)
hebbd_layer(rpc USES json)
