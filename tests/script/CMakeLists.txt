cairn_add_test(language SOURCES scripts.c)
cairn_add_test(ids SOURCES scripts.c)
