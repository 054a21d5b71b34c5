# The source archive and the Debian package that `make dist` builds.

set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The Cairn authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Cairn gives a world one root hash, and saves, restores and compares worlds by it.
This package has the cairn command, the libraries and their headers.")
set(CPACK_STRIP_FILES ON)

set(CPACK_GENERATOR DEB)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# It is loaded at run time, so nothing links it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libcurl4)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libcivetweb-dev, libcsv-dev, libcurl4-openssl-dev, libexpat1-dev, libssl-dev, libjson-c-dev, libsodium-dev, libsqlite3-dev, libtomlplusplus-dev, libzstd-dev")
# This also has the package run ldconfig.
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME cairn-${PROJECT_VERSION})
string(REGEX REPLACE "[][+.*?()^$|]" "\\\\\\0" source_pattern "${PROJECT_SOURCE_DIR}")
set(CPACK_SOURCE_IGNORE_FILES "^${source_pattern}/(build|js/build|js/dist|inspector/dist|\\.git|(.*/)?node_modules)(/|$)")

include(CPack)
