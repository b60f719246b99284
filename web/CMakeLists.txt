find_program(NODE NAMES node nodejs REQUIRED)
find_program(NPM npm REQUIRED)
find_program(FLOCK flock REQUIRED)

# Build folders share the checkout's node_modules, so one at a time installs, and only if the lock
# file is newer than what npm last installed.
set(lock ${PROJECT_SOURCE_DIR}/package-lock.json)
set(installed ${PROJECT_SOURCE_DIR}/node_modules/.package-lock.json)
set(install "'${NPM}' ci --include=dev --ignore-scripts --no-audit --no-fund")
add_custom_target(
  node_modules
  COMMAND ${FLOCK} ${lock} --command "[ '${installed}' -nt '${lock}' ] || ${install}"
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Checking the page's npm packages"
  VERBATIM)

set(client ${PROJECT_SOURCE_DIR}/proto/js)
add_custom_command(
  OUTPUT client_types.stamp
  COMMAND ${NODE} ${client}/generate.js < ${OPENRPC_DOCUMENT}
  COMMAND ${CMAKE_COMMAND} -E touch client_types.stamp
  DEPENDS node_modules openrpc ${OPENRPC_DOCUMENT} ${client}/generate.js
  COMMENT "Generating the TypeScript client's types"
  VERBATIM)

file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS src/*)
file(GLOB client_sources CONFIGURE_DEPENDS ${client}/src/*.ts)
set(sources ${page_sources} ${client_sources})
set(out ${CMAKE_CURRENT_BINARY_DIR})

add_custom_command(
  OUTPUT page_files.bin page_table.c
  COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/bundle.js page ${out}
  DEPENDS client_types.stamp ${sources} bundle.js ${lock}
  COMMENT "Bundling the page"
  VERBATIM)
add_library(page STATIC ${out}/page_table.c ${out}/page_files.bin)
hebbd_embed(page page_files ${out}/page_files.bin)
configure_file(page.h include/page/page.h COPYONLY)
target_include_directories(page PUBLIC ${out}/include)
target_link_libraries(page PUBLIC net)

add_custom_command(
  OUTPUT report.js
  COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/bundle.js report ${out}
  DEPENDS node_modules ${sources} bundle.js ${lock}
  COMMENT "Bundling the report's script"
  VERBATIM)
add_library(report_script STATIC ${out}/report.js)
hebbd_embed(report_script report_script ${out}/report.js)
