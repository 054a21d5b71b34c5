cairn_add_test(memory)
cairn_add_test(number)
cairn_add_test(text)
cairn_add_test(sort)
