cairn_add_test(desync LIBRARIES cairn_test_scenes)
cairn_add_test(laws SOURCES fixture.c LIBRARIES cairn_test_scenes)
cairn_add_test(misfits SOURCES fixture.c LIBRARIES cairn_test_scenes)
