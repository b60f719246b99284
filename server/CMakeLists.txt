hebbd_library(uv libuv)
hebbd_library(websockets libwebsockets)
hebbd_library(sqlite sqlite3)
hebbd_library(sodium libsodium)
hebbd_library(popt popt)
hebbd_library(expat expat)

# From the bottom up. A layer can include only what it uses, and what that uses.
hebbd_layer(scheduler USES base PkgConfig::uv)
hebbd_layer(codec USES base json PRIVATE PkgConfig::sodium)
hebbd_layer(maps USES worlds codec PRIVATE PkgConfig::sodium PkgConfig::expat csv)
hebbd_embed(maps two_detours_json maps/two-detours.json)
hebbd_embed(maps map_schema_json maps/map.schema.json)
hebbd_layer(sessions USES maps scheduler)
hebbd_layer(net USES base rpc PkgConfig::uv PRIVATE PkgConfig::websockets http_parser)
hebbd_layer(cli USES sessions net PkgConfig::popt)

add_executable(hebbd main.c)
target_link_libraries(hebbd cli)
