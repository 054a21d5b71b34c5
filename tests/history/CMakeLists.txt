cairn_add_test(three_way SOURCES fixture.c rows.c)
