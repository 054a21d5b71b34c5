/* An inspector inside the engine, drawn through the registry's callbacks. A real one would pass its
 * immediate-mode context where this passes a panel of text. */
#include "check.h"

#include <cairn/cairn.h>

#include <string.h>

CAIRN_STRUCT(Position, (f32, x), (f32, y));
CAIRN_STRUCT(Light, (f32, brightness));

/* It stands for a user who drags the slider of that name to that value. */
typedef struct panel {
    const char *dragged;
    float dragged_to;
} panel;

/* Draws a slider, and returns whether the user has moved it. */
static bool slider(const panel *ui, const char *label, float *value) {
    bool is_moved = ui->dragged && strcmp(ui->dragged, label) == 0;
    *value = is_moved ? ui->dragged_to : *value;
    printf("    %-10s %g\n", label, (double)*value);
    return is_moved;
}

/* A row that is made for its type. It edits a copy and sets that, so the bus and undo hear of it.
 */
static void draw_light(void *world, void *ui, cairn_entity entity, cairn_entity component) {
    Light light = *(const Light *)cairn_get(world, entity, component);
    if (slider(ui, "brightness", &light.brightness)) {
        CHECK(cairn_set(world, entity, component, &light, sizeof light) == CAIRN_OK);
    }
}

/* A row for any struct of floats, from its layout. */
static void draw_floats(void *world, void *ui, cairn_entity entity, cairn_entity component) {
    const cairn_layout *layout = cairn_type_layout(world, component);
    for (size_t i = 0; i < layout->member_count; i++) {
        const cairn_member *member = &layout->members[i];
        float value = 0;
        CHECK(member->kind == CAIRN_KIND_F32);
        memcpy(&value, (const char *)cairn_get(world, entity, component) + member->offset,
               sizeof value);
        if (slider(ui, member->name, &value)) {
            memcpy((char *)cairn_ensure(world, entity, component) + member->offset, &value,
                   sizeof value);
            CHECK(cairn_modified(world, entity, component) == CAIRN_OK);
        }
    }
}

/* The whole inspector. It knows no component: each draws itself. */
static void draw_inspector(const cairn_registry *registry, const cairn_world *world,
                           cairn_entity entity, panel *ui) {
    printf("%s\n", cairn_entity_name(world, entity));
    for (size_t i = 0; i < cairn_registry_count(registry); i++) {
        const cairn_component_desc *entry = &cairn_registry_at(registry, i)->desc;
        if (!cairn_has(world, entity, entry->component)) {
            printf("  [Add %s]\n", entry->name);
        } else if (entry->draw) {
            printf("  %s\n", entry->name);
            entry->draw(entry->context, ui, entity, entry->component);
        }
    }
}

int main(void) {
    cairn_world *world = NULL;
    cairn_registry *registry = NULL;
    cairn_entity lamp = 0;
    CHECK(cairn_world_new(NULL, &world, NULL) == CAIRN_OK);
    CHECK(cairn_registry_new(cairn_world_host(world), &registry, NULL) == CAIRN_OK);
    cairn_component_desc position =
        CAIRN_DESC(cairn_component_desc, .component = CAIRN_TYPE(world, Position), .context = world,
                   .draw = draw_floats);
    cairn_component_desc light =
        CAIRN_DESC(cairn_component_desc, .component = CAIRN_TYPE(world, Light), .context = world,
                   .draw = draw_light);
    CHECK(cairn_registry_add(registry, &position, NULL) == CAIRN_OK);
    CHECK(cairn_registry_add(registry, &light, NULL) == CAIRN_OK);
    CHECK(cairn_entity_new(world, &CAIRN_DESC(cairn_entity_desc, .name = "lamp"), &lamp) ==
          CAIRN_OK);
    CHECK(cairn_registry_construct(registry, lamp, "Position", NULL));

    draw_inspector(registry, world, lamp, &(panel){"x", 4});
    CHECK(cairn_registry_construct(registry, lamp, "Light", NULL));
    draw_inspector(registry, world, lamp, &(panel){"brightness", 0.5F});
    CHECK(CAIRN_GET(world, lamp, Position)->x == 4);
    CHECK(CAIRN_GET(world, lamp, Light)->brightness == 0.5F);

    cairn_registry_free(registry);
    cairn_world_free(world);
    return EXIT_SUCCESS;
}
