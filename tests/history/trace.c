/* The recording of two people typing, replayed by two replicas with live worlds. */
#include "history/peer.h"
#include "sequence/recording.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

enum {
    TRANSACTIONS = 26078
};

typedef struct typist {
    peer self;
    cairn_entity page;
    cairn_entity type;
    size_t imported; /* It has all of the transactions before this one. */
} typist;

static struct {
    cairn_cid id;
    cairn_buffer pack;
    bool is_second;
} made[TRANSACTIONS];

static const char *text_of(const typist *author) {
    const char *const *text = cairn_get(author->self.world, author->page, author->type);
    assert_non_null(text);
    return text && *text ? *text : "";
}

static void catch_up(typist *reader, bool is_second, size_t end) {
    for (; reader->imported < end; reader->imported++) {
        if (made[reader->imported].is_second != is_second) {
            must(import(reader->self, &made[reader->imported].pack));
            cairn_buffer_free(&made[reader->imported].pack);
        }
    }
    must(cairn_history_checkout(reader->self.history, NULL, NULL, &failure));
}

/* The trace is ASCII, so its positions count bytes. */
static cairn_cid type(const typist *author, const json_object *patch, cairn_buffer *text) {
    cairn_world *world = author->self.world;
    cairn_text_splice splice = {
        cairn_entity_id(world, author->page),
        cairn_entity_id(world, author->type),
        .member = "s",
        .at = number_at(patch, 0),
        .removed = number_at(patch, 1),
        .inserted = cairn_text(json_object_get_string(json_object_array_get_idx(patch, 2)))};
    const char *old = text_of(author);
    text->size = 0;
    cairn_buffer_append(text, old, splice.at);
    cairn_buffer_append(text, splice.inserted.data, splice.inserted.size);
    cairn_buffer_append_text(text, old + splice.at + splice.removed);
    const char *value = cairn_buffer_terminate(text);
    assert_done(world,
                cairn_set(world, author->page, author->type, (const void *)&value, sizeof value));
    cairn_cid id;
    must(cairn_history_commit(author->self.history,
                              &CAIRN_DESC(cairn_commit_desc, .splices = &splice, .splice_count = 1),
                              &id, &failure));
    return id;
}

static void replay(typist *typists, const json_object *transaction, size_t number,
                   cairn_buffer *text) {
    bool is_second = json_object_get_int(json_object_object_get(transaction, "agent"));
    typist *author = &typists[is_second];
    const json_object *parents = json_object_object_get(transaction, "parents");
    cairn_cid since[2] = {cairn_history_first(author->self.history)};
    size_t count = json_object_array_length(parents);
    for (size_t i = 0; i < count; i++) {
        size_t parent = number_at(parents, i);
        since[i] = made[parent].id;
        if (made[parent].is_second != is_second) {
            catch_up(author, is_second, parent + 1);
        }
    }
    made[number].is_second = is_second;
    made[number].id = type(
        author, json_object_array_get_idx(json_object_object_get(transaction, "patches"), 0), text);
    must(cairn_history_export(
        author->self.history,
        &CAIRN_DESC(cairn_history_export_desc, .since = {since, count + !count}),
        &made[number].pack, NULL, &failure));
}

static void the_trace_replays_to_its_recorded_text(void **state) {
    (void)state;
    json_object *trace = read_trace();
    const json_object *transactions = json_object_object_get(trace, "txns");
    assert_int_equal(json_object_array_length(transactions), TRANSACTIONS);
    typist typists[2] = {
        {.self = peer_start("struct T(s: string)\nT { s { (Merge, Text) } }\npage { T: {\"\"} }")}};
    typists[1].self = peer_clone(typists[0].self, 2);
    for (size_t i = 0; i < 2; i++) {
        typists[i].page = cairn_lookup(typists[i].self.world, "page");
        typists[i].type = cairn_lookup(typists[i].self.world, "T");
    }
    cairn_buffer text = {0};
    for (size_t i = 0; i < TRANSACTIONS; i++) {
        replay(typists, json_object_array_get_idx(transactions, i), i, &text);
    }
    for (size_t i = 0; i < 2; i++) {
        catch_up(&typists[i], i, TRANSACTIONS);
        assert_string_equal(text_of(&typists[i]),
                            json_object_get_string(json_object_object_get(trace, "endContent")));
    }

    /* By now most states have left memory, and an old one is made again from a checkpoint. */
    cairn_cid root;
    must(cairn_history_root(typists[0].self.history, &(cairn_heads){&made[TRANSACTIONS / 2].id, 1},
                            &root, &failure));
    cairn_world_free(restored(cairn_history_blocks(typists[0].self.history), &root, 3));
    peer_free(typists[0].self);
    peer_free(typists[1].self);
    cairn_buffer_free(&text);
    json_object_put(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_trace_replays_to_its_recorded_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
