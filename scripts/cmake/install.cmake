# `cmake --install` gives the program with its manual and completion. The .deb, which
# `cmake --build build --target package` makes, adds the service and its config file.
include(GNUInstallDirs)

set(staged ${PROJECT_BINARY_DIR}/staged)
add_custom_command(
  OUTPUT ${staged}/hebbd.1.gz ${staged}/hebbd.ini
  COMMAND ${CMAKE_COMMAND} -E make_directory ${staged}
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/manual $<TARGET_FILE:hebbd> > ${staged}/hebbd.1
  COMMAND gzip --best --no-name --force ${staged}/hebbd.1
  COMMAND env --ignore-environment $<TARGET_FILE:hebbd> config --data /var/lib/hebbd
          > ${staged}/hebbd.ini
  DEPENDS hebbd scripts/manual
  COMMENT "Writing the man page and the config file"
  VERBATIM)
# A binary with sanitizers is for tests, and may not start under every kernel's defaults.
if(NOT HEBBD_SANITIZE)
  add_custom_target(manual ALL DEPENDS ${staged}/hebbd.1.gz ${staged}/hebbd.ini)
endif()

install(TARGETS hebbd)
install(FILES ${staged}/hebbd.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES scripts/completion.bash
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME hebbd)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})

install(FILES docker/hebbd.service DESTINATION /lib/systemd/system COMPONENT service EXCLUDE_FROM_ALL)
install(FILES ${staged}/hebbd.ini DESTINATION /etc COMPONENT service EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR TXZ)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} hebbd Unspecified /
                                 ${PROJECT_BINARY_DIR} hebbd service /)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The hebbd project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "simulation server for robots that learn as they move")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "A daemon with a page of its own and JSON-RPC, and a command line for experiments.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libwebsockets loads its libuv support at run time, where dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libwebsockets-evlib-uv, passwd")
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA docker/debian/*)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
