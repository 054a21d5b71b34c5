/* Flecs Script: running, linting, pinning and writing it, and the byte interface.
 *
 * An input is a script. After a NUL there may be a second, which `include` reads and which then
 * runs in the same world. After another NUL, both runs are managed. */
#include "fuzz.h"

#include "cairn/lint.h"
#include "cairn/script_writer.h"
#include "cairn/snapshot.h"

/* It comes last, since the headers above have parameters that are named as its type is. */
#include <world.h>

static const char *load_second(void *context, const char *path, cairn_bytes *code) {
    *code = *(const cairn_bytes *)context;
    return path[0] == 'x' ? "no such file" : NULL;
}

static cairn_script_desc describe(cairn_bytes code, cairn_bytes *included) {
    return CAIRN_DESC(cairn_script_desc, .name = "fuzz.flecs",
                      .code = code.size ? (const char *)code.data : "", .code_size = code.size,
                      .loader = {load_second, included},
                      .budgets = {.steps = 20000, .entities = 300, .memory = 1 << 18, .depth = 64});
}

/* All zero for a world that has none, as when a float is not finite. */
static cairn_cid root_if_any(cairn_world *scene) {
    cairn_error error;
    cairn_cid root;
    cairn_status status = cairn_root(cairn_world_host(scene), NULL, NULL, &root, &error);
    return fuzz_refused(status, &error) ? (cairn_cid){0} : root;
}

static bool run(cairn_world *scene, const cairn_script_desc *desc) {
    cairn_error error;
    cairn_cid before = root_if_any(scene);
    bool is_refused = fuzz_refused(cairn_script_run(scene, desc, &error), &error);
    fuzz_require(!is_refused || fuzz_same_cid(root_if_any(scene), before));
    return !is_refused;
}

static void check_written(cairn_world *scene, cairn_cid root) {
    cairn_error error;
    cairn_buffer text = {0};
    fuzz_require_ok(cairn_script_write(cairn_world_host(scene), NULL, &text, &error), &error);
    cairn_world *again = fuzz_world((const char *)text.data);
    fuzz_require(fuzz_same_cid(fuzz_root(again), root));
    cairn_world_free(again);
    cairn_buffer_free(&text);
}

static void check_restored(cairn_bytes car, cairn_cid root) {
    cairn_error error;
    cairn_snapshot *snapshot;
    cairn_world *again = fuzz_world(NULL);
    fuzz_require_ok(cairn_snapshot_open(car, NULL, &snapshot, &error), &error);
    fuzz_require_ok(cairn_restore(cairn_world_host(again), snapshot, NULL, &error), &error);
    fuzz_require(fuzz_same_cid(fuzz_root(again), root));
    cairn_snapshot_free(snapshot);
    cairn_world_free(again);
}

static void count_finding(void *context, const cairn_error *finding) {
    fuzz_require(finding->message[0]);
    ++*(size_t *)context;
}

static void check_pinned(cairn_script_desc desc, cairn_cid root) {
    cairn_error error;
    cairn_buffer pinned = {0};
    size_t findings = 0;
    cairn_world *scene = fuzz_world(NULL);
    if (!fuzz_refused(cairn_script_pin(scene, &desc, count_finding, &findings, &pinned, &error),
                      &error) &&
        pinned.size && !findings) {
        desc.code = (const char *)pinned.data;
        desc.code_size = pinned.size;
        desc.budgets.steps *= 4;
        fuzz_require_ok(cairn_script_run(scene, &desc, &error), &error);
        fuzz_require(fuzz_same_cid(fuzz_root(scene), root));
    }
    cairn_world_free(scene);
    cairn_buffer_free(&pinned);
}

/* It has no budgets, so it gets only scripts that are known to end soon. They also serve as paths.
 */
static void check_byte_interface(cairn_bytes code, cairn_bytes car) {
    world *bytes = world_new();
    cairn_bytes name = fuzz_text("fuzz.flecs");
    cairn_bytes output;
    if (world_run(bytes, name.data, name.size, code.data, code.size) == 0) {
        fuzz_require(world_blocks(bytes, NULL, 0) == 0);
        output.data = world_output(bytes, &output.size);
        fuzz_require(fuzz_same_bytes(output, car));
    }
    (void)world_blocks(bytes, code.data, code.size);
    fuzz_require(world_output(bytes, &output.size) && output.size);
    world_free(bytes);
}

/* Each check costs more than the run, so an input gets one of them. */
static void check_world(cairn_world *scene, const cairn_script_desc *only_script, size_t choice) {
    cairn_error error;
    cairn_cid root;
    cairn_buffer car = {0};
    if (!fuzz_refused(cairn_save(cairn_world_host(scene), NULL, &car, &root, &error), &error)) {
        if (only_script && choice % 8 == 0) {
            check_pinned(*only_script, root);
        } else if (only_script && choice % 8 == 1) {
            cairn_bytes code = {(const uint8_t *)only_script->code, only_script->code_size};
            check_byte_interface(code, fuzz_bytes(&car));
        } else if (choice % 2) {
            check_restored(fuzz_bytes(&car), root);
        } else {
            check_written(scene, root);
        }
    }
    cairn_buffer_free(&car);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    cairn_bytes rest = {data, size};
    cairn_bytes first = fuzz_take_until(&rest, 0);
    cairn_bytes second = fuzz_take_until(&rest, 0);
    cairn_script_desc desc = describe(first, &second);
    desc.is_managed = rest.size > 0;

    cairn_error error;
    size_t findings = 0;
    if (fuzz_refused(cairn_script_lint(&desc, NULL, count_finding, &findings, &error), &error)) {
        return 0;
    }
    cairn_world *scene = fuzz_world(NULL);
    if (run(scene, &desc)) {
        if (second.size) {
            desc.code = (const char *)second.data;
            desc.code_size = second.size;
            (void)run(scene, &desc);
        }
        check_world(scene, second.size ? NULL : &desc, size);
    }
    cairn_world_free(scene);
    return 0;
}

void fuzz_seeds(void) {
    static const char managed[] = "struct P(x: f32)\nP a(1)\nb { _ { P } }\0"
                                  "struct P(x: f32)\nP a(2)\nc { _ { P } }\0m";
    static const char including[] = "include other\ne { T }\0T {}";
    fuzz_seed((cairn_bytes){(const uint8_t *)managed, sizeof managed - 1});
    fuzz_seed((cairn_bytes){(const uint8_t *)including, sizeof including - 1});
    fuzz_require(fuzz_seed_files("tests/*/*.flecs") && fuzz_seed_files("examples/*/*.flecs"));
}
