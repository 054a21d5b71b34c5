add_subdirectory(access)
add_subdirectory(sequence)

target_sources(cairn_objects PRIVATE
  fold/fold.c
  fold/notes.c
  fold/parts.c
  fold/value.c
  merge/conflicts.c
  merge/renumber.c
  merge/resolve.c
  merge/spell.c
  merge/three_way.c
  rules.c
  state/clash.c
  state/convert.c
  state/encoded.c
  state/facts.c
  state/outline.c
  state/overlay.c
  state/references.c
  state/repair.c
  state/revision.c
  state/space.c
  state/tree.c
  state/walk.c
  state/write.c
)
