target_sources(cairn_objects PRIVATE
  actor.c
  amend.c
  carry.c
  delegation.c
  deletes.c
  edits.c
  effect.c
  explain.c
  policy.c
  restriction.c
  trial.c
)
