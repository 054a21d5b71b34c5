/* Probes of the limits on scripts, migration rules and other text that is read. */
#include "limits/probe.h"

#include "cairn/flecs_json.h"
#include "cairn/json.h"
#include "cairn/sheet.h"

/* ---- Scripts ---- */

/* The script ends by making the entity `done`. */
static cairn_status run_described(cairn_script_desc desc) {
    CAIRN_TRY(cairn_script_run(world, &desc, &failure));
    assert_true(cairn_lookup(world, "done"));
    return CAIRN_OK;
}

static cairn_status run(const char *code) {
    return run_described(CAIRN_DESC(cairn_script_desc, .code = code));
}

static cairn_status script_size(size_t size) {
    static const char last_line[] = "\ndone {}";
    char *code = filled('/', size);
    memcpy(code + size - strlen(last_line), last_line, sizeof last_line);
    return run(code);
}

static cairn_status scopes(size_t size) {
    return run(nested("done {}\n", size, "a {", "", "}"));
}

static cairn_status path(size_t size) {
    return run(nested("done {}\n", size - 1, "a.", "a {}", ""));
}

/* Past the limit the error is one of syntax, at the first '<'. */
static cairn_status angles(size_t size) {
    const char *name = nested("", size, "a<", "b", ">");
    cairn_status status = run(nested(name, 0, "", " {}\ndone {}", ""));
    assert_int_equal(cairn_lookup(world, name) != 0, status == CAIRN_OK);
    assert_true(status == CAIRN_OK || strstr(failure.message, "'<'"));
    failure.message[0] = '\0';
    return status;
}

static cairn_status usings(size_t size) {
    return run(nested("a {}\n", size, "using a\n", "done {}", ""));
}

static cairn_status parameters(size_t size) {
    char *declared =
        nested("fn f(", size - 1, "p@: i32, ", "last: i32) -> i32 { last }\nif f(", "");
    return run(nested(declared, size - 1, "0, ", "7) == 7 { done {} }", ""));
}

static cairn_status format_width(size_t size) {
    char code[64];
    (void)snprintf(code, sizeof code, "const n: 1.0\n\"{n:>%zu.0}\" {}\ndone {}", size);
    CAIRN_TRY(run(code));
    assert_true(cairn_lookup(world, nested("", size - 1, " ", "1", "")));
    return CAIRN_OK;
}

/* Of one length whatever the count, since the defaults grow with it. */
static char *loop(size_t turns, const char *body) {
    size_t room = strlen(body) + 64;
    char *code = zeroed(room);
    (void)snprintf(code, room, "for i in 0..%12zu { %s }\ndone {}", turns, body);
    return code;
}

/* An error names the budget as it has grown, which is not the table's value. */
static cairn_status naming(size_t budget, cairn_status status) {
    char words[64];
    (void)snprintf(words, sizeof words, "budget of %zu ", budget - is_past);
    assert_true(status == CAIRN_OK || strstr(failure.message, words));
    failure.message[0] = '\0';
    return status;
}

static cairn_status entity_budget(size_t size) {
    size_t growth = strlen(loop(0, "_ {}")) / 2;
    return naming(size + growth, run(loop(size + growth - 1, "_ {}")));
}

/* The file "n" includes the file "n - 1". */
static const char *load_chain(void *context, const char *file, cairn_bytes *code) {
    static char text[32];
    (void)context;
    unsigned long left = strtoul(file, NULL, 10);
    (void)snprintf(text, sizeof text, "include %lu", left - 1);
    *code = cairn_text(left > 1 ? text : "");
    return NULL;
}

static cairn_script_desc described(const char *code) {
    return CAIRN_DESC(cairn_script_desc, .code = code, .loader = {load_chain, NULL});
}

/* The least with which a script runs, of the budget at that offset. */
static uint64_t cost_of(const char *code, size_t budget) {
    uint64_t low = 1;
    for (uint64_t high = 1 << 20; low < high;) {
        cairn_script_desc desc = described(code);
        uint64_t middle = (low + high) / 2;
        memcpy((char *)&desc.budgets + budget, &middle, sizeof middle);
        cairn_world *scratch = world_with(NULL, NULL);
        if (cairn_script_run(scratch, &desc, NULL) == CAIRN_OK) {
            high = middle;
        } else {
            low = middle + 1;
        }
        cairn_world_free(scratch);
    }
    return low;
}

/* Comes within one turn of spending `amount`. */
static cairn_status spend(size_t amount, size_t budget, char *(*script)(size_t turns)) {
    uint64_t once = cost_of(script(1), budget);
    uint64_t each = cost_of(script(2), budget) - once;
    size_t turns = 1 + ((amount - once + (is_past ? each - 1 : 0)) / each);
    return naming(amount, run_described(described(script(turns))));
}

static char *idling(size_t turns) {
    return loop(turns, "");
}

static cairn_status step_budget(size_t size) {
    return spend(size + (64 * strlen(idling(0))), offsetof(cairn_script_budgets, steps), idling);
}

static char *building_text(size_t turns) {
    return loop(turns, nested("const text: \"{i >= 0}", 100000, "x", "\"", ""));
}

static cairn_status memory_budget(size_t size) {
    return spend(size + (64 * strlen(building_text(0))), offsetof(cairn_script_budgets, memory),
                 building_text);
}

static char *including(size_t turns) {
    char *code = zeroed(64);
    (void)snprintf(code, 64, "done {}\ninclude %zu", 2 + turns);
    return code;
}

static cairn_status depth_budget(size_t size) {
    return spend(size, offsetof(cairn_script_budgets, depth), including);
}

/* ---- Migration rules ---- */

static cairn_status add_rules(const char *rules) {
    cairn_migrations *migrations = NULL;
    must(cairn_migrations_new(NULL, &migrations, &failure));
    cairn_status status = cairn_migrations_add(migrations, "rules", rules, strlen(rules), &failure);
    cairn_migrations_free(migrations);
    return status;
}

static cairn_status rules(size_t size) {
    return add_rules(nested("", size, "T: drop m@\n", "", ""));
}

static cairn_status listed_names(size_t size) {
    return add_rules(nested("T: split ", size - 1, "m@, ", "last into U", ""));
}

static cairn_status rule_path(size_t size) {
    return add_rules(nested("T: rename to a.", size - 2, "b", "", ""));
}

static cairn_status rule_default(size_t size) {
    return add_rules(nested("T: default m = ", size, "[", "", "]"));
}

/* ---- Other formats ---- */

static cairn_status read_json(const char *json, size_t cbor_size) {
    cairn_buffer cbor = {0};
    cairn_status status = cairn_json_to_cbor(cairn_text(json), &cbor, &failure);
    assert_int_equal(cbor.size, status == CAIRN_OK ? cbor_size : 0);
    cairn_buffer_free(&cbor);
    return status;
}

static cairn_status json_depth(size_t size) {
    return read_json(nested("", size, "[", "", "]"), size);
}

static cairn_status json_string(size_t size) {
    char *json = filled('x', size + 2);
    json[0] = json[size + 1] = '"';
    return read_json(json, size + 5);
}

static cairn_status load_manifests(const char *text, size_t count) {
    cairn_text_file *files = zeroed(count * sizeof *files);
    for (size_t i = 0; i < count; i++) {
        files[i] = (cairn_text_file){.name = "manifest", .contents = cairn_text(text)};
    }
    return cairn_aurora_load(host, files, count, NULL, &failure);
}

static cairn_status manifests(size_t size) {
    return load_manifests("[world]\narchetypes = []\n", size);
}

static cairn_status toml_depth(size_t size) {
    return load_manifests(nested("world.archetypes = []\nunknown = ", size - 1, "[", "", "]"), 1);
}

static cairn_status flecs_fields(size_t size) {
    const char *json = nested("{\"results\": [{\"name\": \"done\", \"fields\": {\"is_set\": [",
                              size - 1, "false, ", "false]}}]}", "");
    cairn_text_file file = {.name = "query", .contents = cairn_text(json)};
    CAIRN_TRY(cairn_flecs_json_load(host, &file, NULL, &failure));
    assert_true(cairn_lookup(world, "done"));
    return CAIRN_OK;
}

static cairn_status header_row(size_t size) {
    run_script(world, "struct Count(n: i32)\na { Count: {1} }");
    settle();
    const char *csv = nested("", size - 1, "A title\n", "path,Count.n\na,2\n", "");
    CAIRN_TRY(cairn_sheet_import(
        host, &(cairn_text_file){.name = "sheet", .contents = cairn_text(csv)}, NULL, &failure));
    const int32_t *count = cairn_get(world, cairn_lookup(world, "a"), cairn_lookup(world, "Count"));
    assert_int_equal(*count, 2);
    return CAIRN_OK;
}

/* So many columns that with the three that every sheet has, it has `size`. */
static void make_wide_entity(size_t size) {
    run_script(world, nested(nested("struct Wide(", size - 4, "m@: u8, ", "last: u8)\n", ""), 0, "",
                             "a { Wide: {last: 1} }", ""));
    settle();
}

static cairn_status sheet_columns(size_t size) {
    make_wide_entity(size);
    cairn_buffer sheet = {0};
    CAIRN_TRY(cairn_sheet_export(host, NULL, &sheet, NULL, &failure));
    cairn_text_file file = {.name = "sheet", .contents = cairn_buffer_bytes(&sheet)};
    must(cairn_sheet_import(host, &file, NULL, &failure));
    cairn_buffer_free(&sheet);
    return CAIRN_OK;
}

static cairn_status manifest_columns(size_t size) {
    run_script(world,
               nested(nested("", size - 2, "T@ {}\n", "a {\n", ""), size - 2, "T@\n", "}", ""));
    settle();
    cairn_buffer manifest = {0};
    cairn_cid root;
    CAIRN_TRY(cairn_aurora_save(host, NULL, NULL, &manifest, &root, &failure));
    cairn_world *copy = world_with(NULL, NULL);
    cairn_text_file file = {.name = "manifest", .contents = cairn_buffer_bytes(&manifest)};
    must(cairn_aurora_load(cairn_world_host(copy), &file, 1, NULL, &failure));
    assert_root(copy, root);
    cairn_world_free(copy);
    cairn_buffer_free(&manifest);
    return CAIRN_OK;
}

static cairn_status read_columns(size_t size) {
    cairn_text_file file = {
        .name = "sheet", .contents = cairn_text(nested("path", size - 1, ",//note @", "\n", ""))};
    return cairn_sheet_import(host, &file, NULL, &failure);
}

const probe text_probes[] = {
    {"A script, read or written", script_size, true},
    {"Scopes and expressions within each other", scopes, false},
    {"Entities on a path from a root", path, false},
    {"Pairs of `<>` within each other in a name without quotes", angles, false},
    {"Namespaces that `using` has in scope at once", usings, false},
    {"Parameters of a function", parameters, false},
    {"A width or precision in a string", format_width, false},
    {"The budget of steps, by default", step_budget, true},
    {"The budget of entities, by default", entity_budget, true},
    {"The budget of memory, by default", memory_budget, true},
    {"The budget of depth, by default", depth_budget, false},
    {"Rules", rules, true},
    {"Names in a list of one rule", listed_names, false},
    {"A path that a rule names or makes", rule_path, false},
    {"Lists and maps within each other in a default", rule_default, false},
    {"Lists and maps within each other", json_depth, false},
    {"Lists and maps within each other", toml_depth, false},
    {"A JSON string", json_string, true},
    {"Manifests in one load", manifests, false},
    {"Fields of a query in Flecs's JSON", flecs_fields, false},
    {"Columns of a sheet or of a manifest's table, read or written", sheet_columns, true},
    {"Columns of a sheet or of a manifest's table, read or written", manifest_columns, true},
    {"Columns of a sheet or of a manifest's table, read or written", read_columns, false},
    {"Rows of a CSV file up to its header", header_row, false},
    {0},
};
