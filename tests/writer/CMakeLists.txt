cairn_add_test(texts SOURCES round_trip.c LIBRARIES cairn_test_scenes)
cairn_add_test(random
  SOURCES round_trip.c ../schema/fixture.c ../schema/generate.c ../schema/box.c
  LIBRARIES cairn_test_scenes)
