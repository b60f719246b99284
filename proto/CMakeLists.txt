hebbd_library(cjson libcjson)
hebbd_library(crypto libcrypto) # for base64, at nine times libsodium's speed

hebbd_layer(json USES PkgConfig::cjson PRIVATE PkgConfig::crypto unistring m)
hebbd_layer(rpc USES json)
