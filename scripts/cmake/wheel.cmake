# What goes into the Python package. The binary lies inside it, where the client finds it however
# the package was installed, and the command `hebbd` is a script that becomes that binary.
install(TARGETS hebbd RUNTIME DESTINATION hebbd/bin)
install(PROGRAMS proto/python/command.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME hebbd)

# The licences of the libraries that scripts/wheel puts beside it.
if(HEBBD_LICENCES)
  install(DIRECTORY ${HEBBD_LICENCES}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
endif()

# Libraries that were found outside the system's own folders, such as conda's, are found again.
set_target_properties(hebbd PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
