target_sources(cairn_objects PRIVATE
  choose.c
  gather.c
  intake.c
  outlet.c
  prune.c
  read_outline.c
  read_pages.c
  restore.c
  survey.c
  write.c
  write_pages.c
)
