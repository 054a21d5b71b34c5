/* Three releases of a game's types. The third loads the saves of the other two. */
#include <cairn/cairn.h>

#include <stdio.h>
#include <stdlib.h>

/* The first two are here only to make saves. The third release needs neither. */
CAIRN_STRUCT((HeroV1, "Hero"), (i16, hp), (f32, x), (f32, y), (i32, grams), (string, cheat));

CAIRN_STRUCT((HeroV2, "Hero"), (i32, health), (i32, grams), (i32, stamina));
CAIRN_STRUCT(Position, (f32, x), (f32, y));

CAIRN_ENUM(Condition, u8, Well, Wounded);
CAIRN_STRUCT((Player, "Player", .default_value = CAIRN_VALUE(Player, {.level = 1})), (u8, level),
             (Condition, condition), (f32, kilograms), (i32, stamina));

/* Each release appends its rules. No save says which release made it. */
static const char rules[] = "# Release 2\n"
                            "Hero: rename hp to health\n"
                            "Hero: split x, y into Position\n"
                            "Hero: drop cheat\n"
                            "Hero: default stamina = 50\n"
                            "# Release 3\n"
                            "Hero: scale grams by 1/1000\n"
                            "Hero: rename grams to kilograms\n"
                            "Hero: call diagnose from health to condition\n"
                            "Hero: rename to Player\n";

static void diagnose(void *context, const cairn_value_node *in, cairn_value_writer *out) {
    (void)context;
    int64_t health = cairn_read_signed(cairn_read_member(in, "health"), 100);
    cairn_write_map(out, NULL);
    cairn_write_text(out, "condition", health < 50 ? "Wounded" : "Well");
    cairn_write_end(out);
}

static void print_dropped(void *context, const char *type, const char *member, size_t count) {
    (void)context;
    printf("dropped %zu of %s.%s\n", count, type, member ? member : "*");
}

static void check(cairn_status status, const cairn_error *error) {
    if (status != CAIRN_OK) {
        char message[CAIRN_ERROR_TEXT_SIZE];
        fprintf(stderr, "%s\n", cairn_error_format(error, message, sizeof message));
        exit(EXIT_FAILURE);
    }
}

static void save_in_release(int release, cairn_buffer *file) {
    cairn_world *world = NULL;
    cairn_entity hero = 0;
    cairn_error error;
    check(cairn_world_new(NULL, &world, &error), &error);
    const cairn_error *last = cairn_world_error(world);
    check(cairn_entity_new(world, &CAIRN_DESC(cairn_entity_desc, .name = "hero"), &hero), last);
    if (release == 1) {
        check(CAIRN_SET(world, hero, HeroV1, {30, 4, 5, 72500, "noclip"}), last);
    } else {
        check(CAIRN_SET(world, hero, HeroV2, {90, 80000, 12}), last);
        check(CAIRN_SET(world, hero, Position, {6, 7}), last);
    }
    check(cairn_save(cairn_world_host(world), NULL, file, NULL, &error), &error);
    cairn_world_free(world);
}

static void load_in_release_3(const cairn_buffer *file, const cairn_migrations *migrations) {
    cairn_world *world = NULL;
    cairn_snapshot *snapshot = NULL;
    cairn_error error;
    check(cairn_world_new(NULL, &world, &error), &error);
    /* A save is migrated to the types that the world has, so they are registered first. */
    check(cairn_type_register(world, CAIRN_LAYOUT(Player), NULL), cairn_world_error(world));
    check(cairn_type_register(world, CAIRN_LAYOUT(Position), NULL), cairn_world_error(world));

    cairn_restore_desc desc = CAIRN_DESC(cairn_restore_desc, .migrations = migrations);
    check(cairn_snapshot_open((cairn_bytes){file->data, file->size}, NULL, &snapshot, &error),
          &error);
    check(cairn_restore(cairn_world_host(world), snapshot, &desc, &error), &error);

    cairn_entity hero = cairn_lookup(world, "hero");
    const Player *player = CAIRN_GET(world, hero, Player);
    const Position *at = CAIRN_GET(world, hero, Position);
    printf("level %d, %s, %g kg, stamina %d, at %g %g\n", player->level,
           player->condition == Condition_Wounded ? "wounded" : "well", (double)player->kilograms,
           (int)player->stamina, (double)at->x, (double)at->y);
    cairn_snapshot_free(snapshot);
    cairn_world_free(world);
}

int main(void) {
    cairn_migrations_desc desc = CAIRN_DESC(cairn_migrations_desc, .on_dropped = print_dropped);
    cairn_migrations *migrations = NULL;
    cairn_error error;
    check(cairn_migrations_new(&desc, &migrations, &error), &error);
    check(cairn_migrations_add(migrations, "saves.rules", rules, 0, &error), &error);
    check(cairn_migrations_add_function(migrations, "diagnose", diagnose, NULL, &error), &error);
    for (int release = 1; release <= 2; release++) {
        cairn_buffer file = {0};
        save_in_release(release, &file);
        load_in_release_3(&file, migrations);
        cairn_buffer_free(&file);
    }
    cairn_migrations_free(migrations);
    return EXIT_SUCCESS;
}
