/* A small editor with undo. It runs the commands that it is given, one to an argument:
 *
 *     example_editor "spawn Lamp desk" "drag desk 40" "delete desk" undo list */
#include <cairn/cairn.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

CAIRN_STRUCT(Position, (i32, x), (i32, y));
CAIRN_STRUCT(Light, (i32, lumens));

typedef struct editor {
    cairn_world *world;
    cairn_registry *registry;
    cairn_bus *bus;
    cairn_undo_stack *history;
    cairn_error error;
    unsigned redraws;
} editor;

/* Calls on a world leave their error with it. */
static cairn_status from_world(editor *self, cairn_status status) {
    if (status != CAIRN_OK) {
        self->error = *cairn_world_error(self->world);
    }
    return status;
}

/* ---- Components ---- */

static void draw_position(void *world, void *out, cairn_entity entity, cairn_entity component) {
    const Position *position = cairn_get(world, entity, component);
    fprintf(out, " at %d,%d", (int)position->x, (int)position->y);
}

static void draw_light(void *world, void *out, cairn_entity entity, cairn_entity component) {
    const Light *light = cairn_get(world, entity, component);
    fprintf(out, " with %d lumens", (int)light->lumens);
}

static cairn_status set_default_light(void *world, cairn_entity entity, cairn_entity component) {
    return cairn_set(world, entity, component, &(Light){800}, sizeof(Light));
}

static void on_change(void *context, const cairn_bus_change *change) {
    (void)change;
    ((editor *)context)->redraws++;
}

static bool open_editor(editor *self) {
    cairn_error *error = &self->error;
    if (cairn_world_new(NULL, &self->world, error) != CAIRN_OK) {
        return false;
    }
    cairn_component_desc position =
        CAIRN_DESC(cairn_component_desc, .id = CAIRN_TYPE(self->world, Position),
                   .context = self->world, .draw = draw_position);
    cairn_component_desc light =
        CAIRN_DESC(cairn_component_desc, .id = CAIRN_TYPE(self->world, Light),
                   .context = self->world, .draw = draw_light, .set_default = set_default_light);
    const char *const lamp[] = {"Position", "Light"};
    return cairn_registry_new(cairn_world_host(self->world), &self->registry, error) == CAIRN_OK &&
           cairn_registry_add(self->registry, &position, error) == CAIRN_OK &&
           cairn_registry_add(self->registry, &light, error) == CAIRN_OK &&
           cairn_preset_add(self->registry, "Lamp", lamp, 2, error) == CAIRN_OK &&
           cairn_bus_new(self->registry, &self->bus, error) == CAIRN_OK &&
           cairn_bus_subscribe(self->bus, on_change, self, error) == CAIRN_OK &&
           cairn_undo_new(self->bus, NULL, &self->history, error) == CAIRN_OK;
}

static void close_editor(editor *self) {
    cairn_undo_free(self->history);
    cairn_bus_free(self->bus);
    cairn_registry_free(self->registry);
    cairn_world_free(self->world);
}

/* ---- Commands ---- */

static void draw_entity(void *context, const char *path) {
    const editor *self = context;
    cairn_entity entity = cairn_lookup(self->world, path);
    printf("%s", path);
    for (size_t i = 0; i < cairn_registry_count(self->registry); i++) {
        const cairn_component_desc *component = &cairn_registry_at(self->registry, i)->desc;
        if (component->draw && cairn_has(self->world, entity, component->id)) {
            component->draw(component->context, stdout, entity, component->id);
        }
    }
    printf("; ");
}

static cairn_status list(editor *self) {
    cairn_status status =
        cairn_path_roots(cairn_world_host(self->world), draw_entity, self, &self->error);
    const char *label = cairn_undo_label(self->history, 0);
    printf("next undo: %s\n", label ? label : "none");
    return status;
}

/* One set for each frame, as a gizmo makes them. */
static cairn_status drag(editor *self, cairn_entity entity, long distance) {
    cairn_status status = CAIRN_OK;
    for (int32_t x = 1; status == CAIRN_OK && x <= distance; x++) {
        status = from_world(self, CAIRN_SET(self->world, entity, Position, {x, 0}));
        if (status == CAIRN_OK) {
            status = cairn_bus_next_frame(self->bus, &self->error);
        }
    }
    return status;
}

static cairn_status change(editor *self, const char *verb, const char *first, const char *second) {
    if (strcmp(verb, "spawn") == 0) {
        return cairn_preset_spawn(self->registry, first, 0, second, NULL, &self->error);
    }
    cairn_entity entity = 0;
    if (cairn_path_find(cairn_world_host(self->world), first, &entity, &self->error) != CAIRN_OK) {
        return self->error.status;
    }
    if (strcmp(verb, "drag") == 0) {
        return drag(self, entity, strtol(second, NULL, 10));
    }
    if (strcmp(verb, "rename") == 0) {
        return from_world(self, cairn_entity_rename(self->world, entity, second));
    }
    if (strcmp(verb, "delete") == 0) {
        return from_world(self, cairn_entity_delete(self->world, entity));
    }
    self->error = (cairn_error){.status = CAIRN_ERROR_ARGUMENT, .message = "no such command"};
    return CAIRN_ERROR_ARGUMENT;
}

/* Each command that edits is one step, labelled with its own text. */
static cairn_status change_as_step(editor *self, const char *command) {
    char words[3][64] = {""};
    (void)sscanf(command, "%63s %63s %63s", words[0], words[1], words[2]);
    cairn_status status = cairn_bus_begin_group(self->bus, command, &self->error);
    if (status != CAIRN_OK) {
        return status;
    }
    status = change(self, words[0], words[1], words[2]);
    cairn_status ended = cairn_bus_end_group(self->bus, status == CAIRN_OK ? &self->error : NULL);
    return status == CAIRN_OK ? ended : status;
}

static cairn_status stop_playing(editor *self) {
    cairn_status status = cairn_undo_discard(self->history, &self->error);
    return status == CAIRN_OK ? cairn_bus_set_mode(self->bus, CAIRN_MODE_EDIT, &self->error)
                              : status;
}

static cairn_status run(editor *self, const char *command) {
    if (strcmp(command, "undo") == 0) {
        return cairn_undo(self->history, &self->error);
    }
    if (strcmp(command, "redo") == 0) {
        return cairn_redo(self->history, &self->error);
    }
    if (strcmp(command, "play") == 0) {
        return cairn_bus_set_mode(self->bus, CAIRN_MODE_PLAY, &self->error);
    }
    if (strcmp(command, "stop") == 0) {
        return stop_playing(self);
    }
    return strcmp(command, "list") == 0 ? list(self) : change_as_step(self, command);
}

int main(int count, char **commands) {
    editor self = {0};
    bool ok = open_editor(&self);
    for (int i = 1; ok && i < count; i++) {
        ok = run(&self, commands[i]) == CAIRN_OK;
    }
    if (ok) {
        printf("%u redraws\n", self.redraws);
    } else {
        char text[CAIRN_ERROR_TEXT_SIZE];
        fprintf(stderr, "%s\n", cairn_error_format(&self.error, text, sizeof text));
    }
    close_editor(&self);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
