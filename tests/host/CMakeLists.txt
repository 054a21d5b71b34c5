cairn_add_test(paths)
