cairn_add_test(editor SOURCES bus.c failures.c fixture.c random_edits.c registry.c undo.c)
