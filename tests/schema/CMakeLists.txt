cairn_add_test(layout SOURCES fixture.c)
cairn_add_test(codec SOURCES fixture.c)
cairn_add_test(properties SOURCES fixture.c generate.c)
