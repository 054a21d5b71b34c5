/* Replicas of one small world, worked by commands on standard input, for agree.py to hold against
 * the model. Each command is a letter and four numbers, and is answered with one line. */
#include "cairn/cairn.h"
#include "cairn/history.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    REPLICAS = 4,
    ENTITIES = 5,
    TAGS = 2,
    MAX_CHANGES = 256
};

static const char scene[] = "struct Cell(kept: i8, last: i8, count: i8)\n"
                            "Cell {\n"
                            "  last { (Merge, LastWriter) }\n"
                            "  count { (Merge, Counter) }\n"
                            "}\n"
                            "t0 {}\n"
                            "t1 {}\n"
                            "for i in 0..5 { \"e$i\" { Cell: {}; sync.Id: "
                            "\"0100000000000000000000000000000$i\" } }\n";

typedef struct cell {
    int8_t members[3];
} cell;

typedef struct replica {
    cairn_world *world;
    cairn_history *history;
    cairn_entity type;
    cairn_entity tags[TAGS];
    cairn_entity entities[ENTITIES];
} replica;

typedef struct session {
    replica replicas[REPLICAS];
    cairn_buffer changes[MAX_CHANGES];
    size_t change_count;
    cairn_error error;
} session;

static void must(cairn_status status, const cairn_error *error) {
    if (status != CAIRN_OK) {
        char text[CAIRN_ERROR_TEXT_SIZE];
        fprintf(stderr, "replicas: %s\n", cairn_error_format(error, text, sizeof text));
        exit(EXIT_FAILURE);
    }
}

static size_t below(long number, size_t bound) {
    if (number < 0 || (size_t)number >= bound) {
        fprintf(stderr, "replicas: %ld is out of range\n", number);
        exit(EXIT_FAILURE);
    }
    return (size_t)number;
}

static void end(session *self) {
    for (size_t i = 0; i < REPLICAS; i++) {
        cairn_history_free(self->replicas[i].history);
        cairn_world_free(self->replicas[i].world);
    }
    for (size_t i = 0; i < self->change_count; i++) {
        cairn_buffer_free(&self->changes[i]);
    }
    memset(self, 0, sizeof *self);
}

static bool print_change(void *context, const cairn_change *change) {
    (void)context;
    printf("%016" PRIx64, change->clock);
    for (size_t i = 0; i < sizeof change->actor.bytes; i++) {
        printf("%02x", change->actor.bytes[i]);
    }
    for (size_t i = 0; i < sizeof change->id.digest; i++) {
        printf("%02x", change->id.digest[i]);
    }
    return false;
}

/* Prints the change's clock, actor and hash as one number, and keeps its bytes. */
static void commit(session *self, cairn_history *history, long time) {
    cairn_cid parents[MAX_CHANGES];
    cairn_heads since = cairn_history_heads(history);
    for (size_t i = 0; i < since.count; i++) {
        parents[i] = since.ids[i];
    }
    since.ids = parents;
    cairn_cid id;
    cairn_commit_desc desc =
        CAIRN_DESC(cairn_commit_desc, .time = (uint64_t)time, .allow_empty = true);
    cairn_buffer *bytes = &self->changes[below((long)self->change_count++, MAX_CHANGES)];
    must(cairn_history_commit(history, &desc, &id, &self->error), &self->error);
    must(cairn_history_export(history, &CAIRN_DESC(cairn_history_export_desc, .since = since),
                              bytes, NULL, &self->error),
         &self->error);
    must(cairn_history_log(history, &(cairn_heads){&id, 1}, print_change, NULL, &self->error),
         &self->error);
}

static void deliver(session *self, cairn_history *history, size_t change) {
    cairn_bytes bytes = {self->changes[change].data, self->changes[change].size};
    must(cairn_history_import(history, bytes, NULL, &self->error), &self->error);
    must(cairn_history_checkout(history, NULL, NULL, &self->error), &self->error);
}

static void start_replica(session *self, size_t number) {
    replica *made = &self->replicas[number];
    must(cairn_world_new(NULL, &made->world, &self->error), &self->error);
    cairn_history_desc desc = CAIRN_DESC(cairn_history_desc, .actor = {{(uint8_t)(number + 1)}},
                                         .host = cairn_world_host(made->world));
    must(cairn_history_new(&desc, &made->history, &self->error), &self->error);
    if (number) {
        deliver(self, made->history, 0);
    } else {
        cairn_script_desc script = CAIRN_DESC(cairn_script_desc, .name = "scene", .code = scene);
        must(cairn_script_run(made->world, &script, &self->error), &self->error);
        commit(self, made->history, 1);
    }
    made->type = cairn_lookup(made->world, "Cell");
    for (size_t i = 0; i < ENTITIES; i++) {
        made->entities[i] = cairn_lookup(made->world, (char[]){'e', (char)('0' + i), '\0'});
    }
    for (size_t i = 0; i < TAGS; i++) {
        made->tags[i] = cairn_lookup(made->world, (char[]){'t', (char)('0' + i), '\0'});
    }
}

static void print_entity(const replica *at, cairn_entity entity) {
    const cell *value = cairn_get(at->world, entity, at->type);
    const char *parent = cairn_entity_name(at->world, cairn_entity_parent(at->world, entity));
    printf("{\"kept\": %d, \"last\": %d, \"count\": %d, \"parent\": %s, \"tags\": [%d, %d]}",
           value->members[0], value->members[1], value->members[2], parent ? parent + 1 : "null",
           cairn_has(at->world, entity, at->tags[0]), cairn_has(at->world, entity, at->tags[1]));
}

static void print_state(session *self, const replica *at) {
    cairn_cid root;
    cairn_conflicts *conflicts;
    must(cairn_history_root(at->history, NULL, &root, &self->error), &self->error);
    must(cairn_conflicts_new(cairn_history_blocks(at->history), &root, NULL, &conflicts,
                             &self->error),
         &self->error);
    for (size_t i = 0; i < ENTITIES; i++) {
        fputs(i ? ", " : "{\"entities\": [", stdout);
        print_entity(at, at->entities[i]);
    }
    fputs("], \"conflicts\": [", stdout);
    for (size_t i = 0; i < cairn_conflicts_count(conflicts); i++) {
        const cairn_conflict *conflict = cairn_conflicts_at(conflicts, i);
        printf("%s[\"%s\", \"%s\", \"%s\", %s]", i ? ", " : "", conflict->path, conflict->kind_name,
               conflict->member, conflict->other ? conflict->other : "null");
    }
    fputs("]}", stdout);
    cairn_conflicts_free(conflicts);
}

static cairn_status edit(const replica *at, char command, const long numbers[3]) {
    cairn_entity entity = at->entities[below(numbers[0], ENTITIES)];
    if (command == 'w') {
        cell value = *(const cell *)cairn_get(at->world, entity, at->type);
        value.members[below(numbers[1], sizeof value.members)] = (int8_t)numbers[2];
        return cairn_set(at->world, entity, at->type, &value, sizeof value);
    }
    if (command == 't') {
        return (numbers[2] ? cairn_add : cairn_remove)(at->world, entity,
                                                       at->tags[below(numbers[1], TAGS)]);
    }
    return cairn_entity_reparent(at->world, entity,
                                 numbers[1] < 0 ? 0 : at->entities[below(numbers[1], ENTITIES)]);
}

static void obey(session *self, char command, const long numbers[4]) {
    replica *at = &self->replicas[below(numbers[0], REPLICAS)];
    switch (command) {
    case 'n': /* New replicas. */
        end(self);
        for (size_t i = 0; i < REPLICAS; i++) {
            start_replica(self, i);
        }
        break;
    case 'c': /* Commit at a time. */
        commit(self, at->history, numbers[1]);
        break;
    case 'd': /* Deliver a change. */
        deliver(self, at->history, below(numbers[1], self->change_count));
        break;
    case 's': /* Show the state. */
        print_state(self, at);
        break;
    default: /* Write a member, tag or move an entity. */
        must(edit(at, command, numbers + 1), cairn_world_error(at->world));
    }
}

int main(void) {
    static session self;
    for (char line[128]; fgets(line, sizeof line, stdin);) {
        long numbers[4];
        char *rest = line + 1;
        for (size_t i = 0; i < 4; i++) {
            numbers[i] = strtol(rest, &rest, 10);
        }
        obey(&self, line[0], numbers);
        puts("");
        fflush(stdout);
    }
    end(&self);
    return EXIT_SUCCESS;
}
