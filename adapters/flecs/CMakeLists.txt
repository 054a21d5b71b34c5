# It is only ever static, so that it cannot bring a second Flecs into the process. This folder is
# installed too, and cairn-config.cmake adds it to its user's project.
add_library(cairn_flecs STATIC
  attach.c
  audit.c
  constant.c
  declare.c
  describe.c
  entities.c
  export.c
  family.c
  hash.c
  id_component.c
  ids.c
  import.c
  journal.c
  keepers.c
  literal.c
  mirror.c
  module.c
  newcomers.c
  observe.c
  parts.c
  queried.c
  read.c
  record.c
  reflection.c
  rewind.c
  rules.c
  shadow.c
  side.c
  support.c
  survey.c
  traits.c
  type.c
  types_script.c
  watch.c
)
add_library(cairn::flecs ALIAS cairn_flecs)
set_target_properties(cairn_flecs PROPERTIES
  OUTPUT_NAME cairn-flecs
  POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CAIRN_INSTALL)
  set_target_properties(cairn_flecs PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
target_compile_features(cairn_flecs PRIVATE c_std_11)
target_link_libraries(cairn_flecs PUBLIC cairn::cairn ${CAIRN_FLECS} $<$<BOOL:${UNIX}>:m>)

# So that Cairn's warnings pass over the headers of a Flecs that a parent project builds.
target_include_directories(cairn_flecs SYSTEM PRIVATE
  $<TARGET_PROPERTY:${CAIRN_FLECS},INTERFACE_INCLUDE_DIRECTORIES>)
