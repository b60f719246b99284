# The wire with handlers of its own, so that the daemon needs no methods for tests.
add_executable(wire_server main.c methods.c)
hebbd_embed(wire_server wire_openrpc openrpc.json)
target_link_libraries(wire_server net)

# The same sockets under a plain echo, for autobahn.py.
add_executable(wire_echo main.c echo_peer.c)
target_link_libraries(wire_echo net)
