hebbd_library(cjson libcjson)
hebbd_library(crypto libcrypto) # for base64, at nine times libsodium's speed
find_package(dragonbox REQUIRED)

hebbd_layer(json USES PkgConfig::cjson PRIVATE PkgConfig::crypto dragonbox::dragonbox unistring m)
# So that nothing needs the C++ library, which every command would wait to load.
target_compile_options(json PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions>)
hebbd_layer(rpc USES json)
