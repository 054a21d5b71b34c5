target_sources(cairn_objects PRIVATE desync.c frontier.c report.c search.c)
