# Makes the target cairn::net_dependencies if libcurl, CivetWeb, OpenSSL and Expat are all found.
# CivetWeb's own package file demands a server program that distributions ship apart, if at all.

if(NOT TARGET cairn::net_dependencies)
  find_package(CURL 7.75 QUIET)
  find_package(OpenSSL 1.1.1 QUIET)
  find_package(EXPAT QUIET)
  find_path(CAIRN_CIVETWEB_INCLUDE_DIR civetweb.h)
  find_library(CAIRN_CIVETWEB_LIBRARY civetweb)

  if(CURL_FOUND AND OPENSSL_FOUND AND EXPAT_FOUND AND
     CAIRN_CIVETWEB_INCLUDE_DIR AND CAIRN_CIVETWEB_LIBRARY)
    add_library(cairn::net_dependencies INTERFACE IMPORTED)
    target_include_directories(cairn::net_dependencies INTERFACE ${CAIRN_CIVETWEB_INCLUDE_DIR})
    # On Linux libcurl is loaded when it is first used: src/net/http_client.c says why.
    target_link_libraries(cairn::net_dependencies INTERFACE
      $<IF:$<PLATFORM_ID:Linux>,${CMAKE_DL_LIBS},CURL::libcurl>
      ${CAIRN_CIVETWEB_LIBRARY} OpenSSL::SSL EXPAT::EXPAT
      $<IF:$<BOOL:${WIN32}>,ws2_32,-pthread>)
  endif()
endif()
