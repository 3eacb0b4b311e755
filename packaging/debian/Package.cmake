# `cpack` packs what `cmake --install` would install.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME recordlens)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "browser and editor for TFRecord datasets")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "RecordLens shows the images, boxes and tensors in TFRecord files, finds the
records that would break or spoil the training of an object detector, and
exports corrected files. The rlens command does the same without a display.
Neither needs Python or TensorFlow.")
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# Libraries are found from the programs. Plugins, fonts and certificates are loaded while they run, and must be named.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, qt6-image-formats-plugins, fonts-inter, fonts-dejavu-core, ca-certificates")

# The format needs an address, and the project has none.
set(CPACK_PACKAGE_CONTACT "RecordLens maintainers <maintainers@recordlens.invalid>"
  CACHE STRING "The Debian package's maintainer")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/Policy.cmake)
include(CPack)
