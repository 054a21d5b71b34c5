cairn_add_test(http LIBRARIES cairn_net_static)
