# The OpenRPC document is kept as one file for each subject, and joined here.
find_program(JQ jq REQUIRED)
file(GLOB parts CONFIGURE_DEPENDS *.json)
set(OPENRPC_DOCUMENT ${PROJECT_BINARY_DIR}/openrpc.json CACHE INTERNAL "")
add_custom_command(
  OUTPUT ${OPENRPC_DOCUMENT}
  COMMAND ${JQ} --compact-output --slurp --from-file ${CMAKE_CURRENT_SOURCE_DIR}/join.jq ${parts}
          > ${OPENRPC_DOCUMENT}
  DEPENDS ${parts} join.jq
  VERBATIM)
add_custom_target(openrpc DEPENDS ${OPENRPC_DOCUMENT})
