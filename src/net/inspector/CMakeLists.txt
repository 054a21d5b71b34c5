# `make page` builds the page, with Node. Where it has not been built, the routes are served alone.
set(CAIRN_PAGE_DIR ${PROJECT_SOURCE_DIR}/inspector/dist CACHE PATH "The inspector's built page")
file(GLOB page_files CONFIGURE_DEPENDS ${CAIRN_PAGE_DIR}/*)

# The list is a file too, so that a page that has gone is noticed.
file(CONFIGURE OUTPUT page.txt CONTENT "${page_files}")
set(page ${CMAKE_CURRENT_BINARY_DIR}/page.c)
add_custom_command(OUTPUT ${page}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CAIRN_PAGE_DIR} -DOUTPUT=${page}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${CMAKE_CURRENT_BINARY_DIR}/page.txt ${page_files}
  VERBATIM)
add_custom_target(cairn_page DEPENDS ${page})
add_dependencies(cairn_net_objects cairn_page)

target_sources(cairn_net_objects PRIVATE ${page} guard.c queue.c server.c)
