/* The worlds that files are read into. */
#include "outer/worlds.h"

#include "fuzz.h"

#include "base/bytes.h"
#include "base/utf8.h"

const char harbour_script[] =
    "enum Berth { North, South }\n"
    "bitmask Signal { Horn, Lamp }\n"
    "vector Words(type: string)\n"
    "map Prices(key_type: i32, type: f32)\n"
    "struct Spot(x: f32, y: f64)\n"
    "struct Paint { (OnInstantiate, Inherit); shade = u8, 3; gloss = bool }\n"
    "struct Log(note: string, berth: Berth, signals: Signal, at: Spot, crew: Words,\n"
    "  tonnes: u64, gold: {i32, range: {0, 100}}, follows: entity, seal: sync.Bytes)\n"
    "Log { note { (Merge, Text) }; gold { (Merge, Counter) }; crew { (Merge, AddWins) } }\n"
    "Extras { sync.Layout: {kind: \"struct\", members: [\n"
    "  {name: \"spare\", layout: {kind: \"option\", element: {kind: \"i16\"}}},\n"
    "  {name: \"cargo\", layout: {kind: \"union\", members: [\n"
    "    {name: \"crates\", layout: {kind: \"u32\"}},\n"
    "    {name: \"label\", layout: {kind: \"string\"}}]}},\n"
    "  {name: \"memo\", layout: {kind: \"any\"}},\n"
    "  {name: \"part\", layout: {kind: \"id\"}},\n"
    "  {name: \"chart\", layout: {kind: \"blob\"}}]} }\n"
    "Afloat {}\n"
    "Moored { Exclusive }\n"
    "prefab Boat { OrderedChildren; Paint: {[9, 9, 9]}; mast {} }\n"
    "harbour {\n"
    "  pier { Prices: [1: 2.5] }\n"
    "  tug : Boat {\n"
    "    Afloat; (Moored, pier); (Spot, pier): {1, 2}\n"
    "    Log: {\"all well\", South, Horn, {0.1, 2}, [\"Ada\"], 7, 10, pier, [1, 255]}\n"
    "    Extras: {spare: [5], cargo: {label: \"tea\"}, memo: {seen: [1]}, part: [Moored, pier]}\n"
    "  }\n"
    "  _ { Spot: {1, 2} }\n"
    "}\n";

static const char later_script[] =
    "harbour { tug { Log: {note: \"all is well\", crew: [\"Bo\"], gold: 15, tonnes: 8} }\n"
    "  pier { crane {} } }\n";

const cairn_rule_desc lenient = {.struct_size = sizeof lenient, .on_broken = check_warning};

void check_warning(void *context, const cairn_error *warning) {
    (void)context;
    char text[CAIRN_ERROR_TEXT_SIZE];
    fuzz_require(warning->message[0]);
    fuzz_require(cairn_utf8_is_valid(cairn_text(cairn_error_format(warning, text, sizeof text))));
}

void require_explained(cairn_status status, const cairn_error *error) {
    if (fuzz_refused(status, error)) {
        fuzz_require(status != CAIRN_ERROR_MEMORY);
        check_warning(NULL, error);
    }
}

/* ---- Lent worlds ---- */

enum {
    MAX_LOANS = 256 /* A world keeps the tables that it has had, so it is made anew after these. */
};

static struct lent_world {
    cairn_world *world;
    cairn_host host;
    cairn_cid root;
    unsigned loans;
    bool is_open;
} lent[LOAN_LATER + 1];

static struct lent_world *lent_as(const void *world) {
    struct lent_world *self = lent;
    while (self->host.world != world) {
        self++;
    }
    return self;
}

static cairn_status begin(void *world, cairn_error *error) {
    struct lent_world *self = lent_as(world);
    cairn_status status =
        self->is_open ? CAIRN_OK : cairn_world_host(self->world)->begin(world, error);
    self->is_open = status == CAIRN_OK;
    return status;
}

static void end(void *world, bool keep) {
    struct lent_world *self = lent_as(world);
    if (self->is_open && !keep) {
        cairn_world_host(self->world)->end(world, false);
        self->is_open = false;
    }
}

const cairn_host *borrow_world(loan which) {
    struct lent_world *self = &lent[which];
    if (self->loans++ % MAX_LOANS == 0) {
        cairn_world *old = self->world;
        self->world = fuzz_world(which >= LOAN_HARBOUR ? harbour_script : NULL);
        cairn_world_free(old);
        cairn_error error;
        cairn_script_desc later = CAIRN_DESC(cairn_script_desc, .code = later_script);
        fuzz_require_ok(
            which == LOAN_LATER ? cairn_script_run(self->world, &later, &error) : CAIRN_OK, &error);
        self->root = fuzz_root(self->world);
        self->host = *cairn_world_host(self->world);
        self->host.begin = begin;
        self->host.end = end;
    }
    return &self->host;
}

void return_world(loan which, cairn_status status, const cairn_error *error) {
    struct lent_world *self = &lent[which];
    require_explained(status, error);
    if (status == CAIRN_OK) {
        end(self->host.world, false);
    } else {
        fuzz_require(!self->is_open && fuzz_same_cid(fuzz_root(self->world), self->root));
    }
}

cairn_cid root_of_host(const cairn_host *host) {
    cairn_cid root;
    cairn_error error;
    fuzz_require_ok(cairn_root(host, NULL, NULL, &root, &error), &error);
    return root;
}

bool is_news(const cairn_cid *root, const char *words) {
    static uint64_t seen[4096];
    uint64_t key = cairn_load_big_endian(root->digest) ^
                   cairn_load_big_endian(cairn_cid_of(CAIRN_CODEC_RAW, cairn_text(words)).digest);
    uint64_t *place = &seen[key % (sizeof seen / sizeof *seen)];
    bool is_new = *place != key;
    *place = key;
    return is_new;
}
