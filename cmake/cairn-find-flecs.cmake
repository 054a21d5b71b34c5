# Sets CAIRN_FLECS to the target of the application's Flecs, or to nothing. That is
# CAIRN_FLECS_TARGET if it is set, else one that a parent project has, else an installed package.

set(CAIRN_FLECS "${CAIRN_FLECS_TARGET}")
if(CAIRN_FLECS AND NOT TARGET ${CAIRN_FLECS})
  message(FATAL_ERROR "CAIRN_FLECS_TARGET is '${CAIRN_FLECS}', but there is no such target yet")
endif()

set(cairn_candidates flecs::flecs_static flecs::flecs)
if(BUILD_SHARED_LIBS)
  list(REVERSE cairn_candidates)
endif()
if(NOT CAIRN_FLECS AND NOT TARGET flecs::flecs_static AND NOT TARGET flecs::flecs)
  find_package(flecs CONFIG QUIET)
  if(flecs_VERSION AND flecs_VERSION VERSION_LESS 4.1)
    set(cairn_candidates "")
  endif()
endif()
foreach(cairn_candidate IN LISTS cairn_candidates)
  if(NOT CAIRN_FLECS AND TARGET ${cairn_candidate})
    set(CAIRN_FLECS ${cairn_candidate})
  endif()
endforeach()
