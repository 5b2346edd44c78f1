# What a wheel holds beside the Python files. All that is compiled lies inside the package, the one
# place from which it can reach the libraries that auditwheel adds, wherever pip puts the scripts.
install(PROGRAMS $<TARGET_FILE:tuff> DESTINATION tuff RENAME libtuff.so COMPONENT python)
install(PROGRAMS $<TARGET_FILE:tuff_command> DESTINATION tuff/bin COMPONENT python)
install(DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBEXECDIR} DESTINATION tuff
        USE_SOURCE_PERMISSIONS COMPONENT python)
install(PROGRAMS launcher.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME tuff COMPONENT python)
