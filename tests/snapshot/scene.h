/* A random world as plain data, which can be built in many orders. */
#ifndef CAIRN_TESTS_SNAPSHOT_SCENE_H
#define CAIRN_TESTS_SNAPSHOT_SCENE_H

#include "snapshot/worlds.h"

enum {
    SCENE_MAX = 160,
    /* The first things are the tags and relationships. The next are prefabs with no children. */
    SCENE_TAGS = 4,
    SCENE_PREFABS = 3,
    SCENE_FIRST_PLAIN = SCENE_TAGS + SCENE_PREFABS,
    SCENE_NONE = -1
};

/* It has padding, which a build fills with noise. */
typedef struct body {
    uint8_t team;
    double mass;
    int16_t hits;
} body;

typedef struct label {
    const char *text;
    cairn_entity owner;
} label;

/* Other things are referred to by their numbers. */
typedef struct thing {
    cairn_id id;
    char name[16];
    int parent;
    bool is_ordered;
    uint32_t rank; /* Among ordered siblings. */
    bool tags[SCENE_TAGS];
    int targets[SCENE_TAGS];
    int base;
    bool has_body;
    body body;
    bool has_label;
    char text[8];
    int owner;
    int weighed; /* The target of a pair whose value is `body`. */
    bool overrides_body;
} thing;

typedef struct scene {
    thing things[SCENE_MAX];
    int count;
} scene;

scene *scene_random(uint64_t *random, int count);

/* Makes one change to the content, of a kind that `kind` picks. False if it found no way to. */
enum {
    SCENE_CHANGE_KINDS = 14
};
bool scene_change(scene *content, int kind, uint64_t *random);

/* Builds the content by a route of its own, with detours. `entities` gets each thing's handle. */
cairn_world *scene_build(const scene *content, uint64_t *random, cairn_entity entities[SCENE_MAX]);

/* Checks through the world's getters that it holds the content. */
void scene_assert_held(const scene *content, cairn_world *world);

#endif
