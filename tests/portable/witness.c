/* Prints a digest of each kind of bytes that libcairn writes, so that builds can be compared.
 *
 * Usage: witness GOLDEN_FOLDER             what needs no other input
 *        witness GOLDEN_FOLDER LIST        the same for scripts: each line of LIST has the files of
 *                                          one world, with tabs between them
 *
 * It uses only the C library, so that it builds wherever libcairn does. */
#include "base/buffer.h"
#include "cairn/cairn.h"
#include "cairn/detail/pieces.h"
#include "ipld/sha256.h"

#include <stdio.h>
#include <stdlib.h>

CAIRN_STRUCT(Body, (u8, team), (f64, mass), (i64, born), (char, grade), (f32, spin), (uptr, slot),
             (string, label), (entity, rival));

static cairn_error error;

static void must(cairn_status status) {
    if (status != CAIRN_OK) {
        char text[CAIRN_ERROR_TEXT_SIZE];
        (void)fprintf(stderr, "%s\n", cairn_error_format(&error, text, sizeof text));
        exit(EXIT_FAILURE);
    }
}

static void tell_cid(const char *what, cairn_cid cid) {
    char text[CAIRN_CID_TEXT_SIZE];
    printf("%s %s\n", what, cairn_cid_format(&cid, text));
}

static void tell_bytes(const char *what, cairn_bytes bytes) {
    tell_cid(what, cairn_cid_of(CAIRN_CODEC_RAW, bytes));
}

/* It frees the buffer. */
static void tell_buffer(const char *what, cairn_buffer *buffer) {
    tell_bytes(what, cairn_buffer_bytes(buffer));
    cairn_buffer_free(buffer);
}

static cairn_buffer read_file(const char *folder, const char *name) {
    char path[2048];
    (void)snprintf(path, sizeof path, "%s%s%s", folder, *folder ? "/" : "", name);
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    cairn_buffer bytes = {0};
    char piece[4096];
    for (size_t size; (size = fread(piece, 1, sizeof piece, file)) != 0;) {
        cairn_buffer_append(&bytes, piece, size);
    }
    (void)fclose(file);
    return bytes;
}

static cairn_world *new_world(void) {
    cairn_world *world = NULL;
    must(cairn_world_new(&CAIRN_DESC(cairn_world_desc, .id_seed = 7), &world, &error));
    return world;
}

static cairn_status run(cairn_world *world, const char *code) {
    return cairn_script_run(world, &CAIRN_DESC(cairn_script_desc, .code = code), &error);
}

static void ignore_finding(void *context, const cairn_error *finding) {
    (void)context, (void)finding;
}

static cairn_status append_piece(void *out, const cairn_piece *piece, const uint8_t *bytes,
                                 cairn_error *failure) {
    char head[40];
    (void)snprintf(head, sizeof head, "%u %u %u:", (unsigned)piece->kind, (unsigned)piece->width,
                   (unsigned)piece->size);
    cairn_buffer_append_text(out, head);
    cairn_buffer_append(out, bytes, piece->size);
    return cairn_buffer_status(out, failure);
}

/* What an archive holds before zstd compresses it. */
static void tell_pieces(const char *what, const cairn_host *host, const cairn_rule_desc *rules) {
    cairn_buffer out = {0};
    must(cairn_pieces_write(host,
                            &CAIRN_DESC(cairn_pieces_write_desc, .rules = rules,
                                        .write = append_piece, .context = &out),
                            &error));
    tell_buffer(what, &out);
}

static void tell_forms(cairn_world *world) {
    const cairn_host *host = cairn_world_host(world);
    cairn_rule_desc rules = CAIRN_DESC(cairn_rule_desc, .on_broken = ignore_finding);
    cairn_buffer out = {0};
    cairn_cid root;
    must(cairn_save(host,
                    &CAIRN_DESC(cairn_save_desc, .form = CAIRN_FORM_DOCUMENT, .rules = &rules),
                    &out, &root, &error));
    tell_cid("  root", root);
    tell_buffer("  document", &out);
    must(cairn_script_write(host, NULL, &out, &error));
    tell_buffer("  script", &out);
    tell_pieces("  pieces", host, &rules);
}

/* ---- What needs no other input ---- */

static void tell_kernels(void) {
    static uint8_t data[4096];
    cairn_bytes messages[300];
    cairn_digest digests[2][CAIRN_COUNT(messages)];
    for (size_t i = 0; i < sizeof data; i++) {
        data[i] = (uint8_t)(i * 131 >> 3);
    }
    for (size_t i = 0; i < CAIRN_COUNT(messages); i++) {
        messages[i] = cairn_bytes_at(data + i, i * 7 % 300 + (i % 50 ? 0 : 3000));
    }
    const cairn_sha256_kernel *kernel;
    for (size_t i = 0; (kernel = cairn_sha256_kernel_at(i)) != NULL; i++) {
        cairn_sha256_batch(kernel, messages, CAIRN_COUNT(messages), digests[i != 0]);
        (void)fprintf(stderr, "kernel: %s\n", cairn_sha256_kernel_name(kernel));
        if (i && memcmp(digests[0], digests[1], sizeof *digests) != 0) {
            printf("the kernel %s differs\n", cairn_sha256_kernel_name(kernel));
        }
    }
    tell_bytes("digests", cairn_bytes_at(digests[0], sizeof *digests));

    cairn_store *store = NULL;
    cairn_buffer large = {0};
    cairn_blob blob;
    for (size_t i = 0; i < 200; i++) {
        cairn_sha256_batch(cairn_sha256_select(), messages + i, 100, digests[0]);
        cairn_buffer_append(&large, digests[0], 100 * sizeof(cairn_digest) - i);
    }
    must(cairn_memory_store_new(NULL, &store, &error));
    must(cairn_blob_write(store, cairn_buffer_bytes(&large), NULL, &blob, &error));
    tell_cid("blob", blob.chunks);
    cairn_buffer_free(&large);
    cairn_memory_store_free(store);
}

static void tell_golden_files(const char *folder) {
    static const char *const snapshots[] = {"scene.car", "scene.cbor"};
    for (size_t i = 0; i < CAIRN_COUNT(snapshots); i++) {
        cairn_buffer file = read_file(folder, snapshots[i]);
        cairn_world *world = new_world();
        cairn_snapshot *snapshot = NULL;
        must(cairn_snapshot_open(cairn_buffer_bytes(&file), NULL, &snapshot, &error));
        must(cairn_restore(cairn_world_host(world), snapshot, NULL, &error));
        cairn_snapshot_free(snapshot);
        tell_buffer(snapshots[i], &file);
        tell_forms(world);
        cairn_world_free(world);
    }
    cairn_buffer file = read_file(folder, "edit.patch");
    cairn_patch *patch = NULL;
    cairn_patch *inverse = NULL;
    must(cairn_patch_open(cairn_buffer_bytes(&file), NULL, &patch, &error));
    must(cairn_patch_invert(patch, &inverse, &error));
    tell_bytes("edit.patch inverted", cairn_patch_bytes(inverse));
    cairn_patch_free(inverse);
    cairn_patch_free(patch);
    cairn_buffer_free(&file);
}

static void tell_arithmetic(void) {
    cairn_world *world = new_world();
    must(run(world, "using flecs.script.math\n"
                    "struct R(a: f64, b: f64, c: f32, d: f64, e: i64, f: string)\n"
                    "const rng: Rng = {seed: 3}\n"
                    "for i in 1..400 {\n"
                    "  const x = $rng.f(2000) / 7 - 100\n"
                    "  _ { R: {sin($x) * $x + cos($x), exp($x / 9) - log($i), $x * $x / 3 + $i,\n"
                    "          pow($i, $x / 50) + atan2($x, $i), $x * 1e12, \"{$x / 3}\"} }\n"
                    "}\n"));
    puts("arithmetic");
    tell_forms(world);
    cairn_world_free(world);
}

static void set_bodies(cairn_world *world, const cairn_entity *bodies, int count, int step) {
    for (int i = 0; i < count; i += step) {
        must(CAIRN_SET(world, bodies[i], Body,
                       {(uint8_t)(i + step), i / 7.0, (int64_t)i * -0x123456789,
                        (char)(i % 200 - 99), (float)step / 3, (uintptr_t)i, i % 3 ? "rock" : NULL,
                        bodies[i / 2]}));
    }
}

/* A type's size and padding differ between targets, and so may the order in which threads work. */
static void tell_live_world(void) {
    static cairn_entity bodies[5000];
    cairn_world *world = new_world();
    const cairn_host *host = cairn_world_host(world);
    cairn_store *store = NULL;
    cairn_parallel *pool = NULL;
    cairn_tracker *tracker = NULL;
    cairn_rollback *ring = NULL;
    must(cairn_memory_store_new(NULL, &store, &error));
    must(cairn_pool_new(3, NULL, &pool, &error));
    must(cairn_tracker_new(host, &CAIRN_DESC(cairn_tracker_desc, .parallel = pool), &tracker,
                           &error));
    must(cairn_rollback_new(host, NULL, &ring, &error));
    must(cairn_entity_new_many(world, 0, NULL, 0, CAIRN_COUNT(bodies), bodies));

    cairn_cid roots[4];
    cairn_buffer out = {0};
    set_bodies(world, bodies, (int)CAIRN_COUNT(bodies), 1);
    must(cairn_tracker_root(tracker, store, &roots[0], &error));
    must(cairn_rollback_checkpoint(ring, 1, &error));
    for (int side = 1; side <= 2; side++) {
        must(cairn_rollback_rewind(ring, 1, &error));
        set_bodies(world, bodies, (int)CAIRN_COUNT(bodies), 40 + side);
        must(cairn_entity_delete(world, bodies[40 + side * 22]));
        must(cairn_tracker_root(tracker, store, &roots[side], &error));
    }
    must(cairn_car_write(store, &roots[2], &out, &error));
    tell_buffer("live car", &out);
    must(cairn_rollback_export(ring, 1, &out, &error));
    tell_buffer("live join", &out);
    tell_pieces("live pieces", host, NULL);

    cairn_patch *patch = NULL;
    must(cairn_patch_new(store, &roots[1], &roots[2], NULL, &patch, &error));
    tell_bytes("live patch", cairn_patch_bytes(patch));
    must(cairn_merge(store, &roots[0], &roots[1], &roots[2], NULL, &roots[3], &error));
    tell_cid("live merge", roots[3]);

    cairn_patch_free(patch);
    cairn_rollback_free(ring);
    cairn_tracker_free(tracker);
    cairn_pool_free(pool);
    cairn_memory_store_free(store);
    cairn_world_free(world);
}

/* Two replicas start from the golden history, edit at once, and merge. */
static void tell_history(const char *folder) {
    static const char *const edits[] = {
        "l.a { P: {0.1, -7}\n T: {\"oh, h\xc3\xa9llo you\"} }\nl.new {}",
        "l.a { P: {1e-9, 1}\n T: {\"ah, h\xc3\xa9llo\"} }"};
    cairn_buffer pack = read_file(folder, "history.pack");
    cairn_world *worlds[2];
    cairn_history *replicas[2];
    for (int i = 0; i < 2; i++) {
        worlds[i] = new_world();
        must(cairn_history_new(&CAIRN_DESC(cairn_history_desc, .actor = {{(uint8_t)(7 + i)}},
                                           .host = cairn_world_host(worlds[i])),
                               &replicas[i], &error));
        must(cairn_history_import(replicas[i], cairn_buffer_bytes(&pack), NULL, &error));
        must(cairn_history_checkout(replicas[i], NULL, NULL, &error));
        must(run(worlds[i], edits[i]));
        must(cairn_history_commit(
            replicas[i], &CAIRN_DESC(cairn_commit_desc, .time = UINT64_C(1) << 41), NULL, &error));
    }
    pack.size = 0;
    must(cairn_history_export(replicas[1], NULL, &pack, NULL, &error));
    must(cairn_history_import(replicas[0], cairn_buffer_bytes(&pack), NULL, &error));
    must(cairn_history_checkout(replicas[0], NULL, NULL, &error));
    pack.size = 0;
    must(cairn_history_export(replicas[0], NULL, &pack, NULL, &error));
    tell_buffer("history.pack, with two more changes", &pack);
    tell_forms(worlds[0]);
    for (int i = 0; i < 2; i++) {
        cairn_history_free(replicas[i]);
        cairn_world_free(worlds[i]);
    }
}

/* ---- Scripts ---- */

static void tell_script(char *files) {
    cairn_world *world = new_world();
    cairn_status status = CAIRN_OK;
    puts(files);
    for (size_t size; *files && status == CAIRN_OK; files += size) {
        size = strcspn(files, "\t");
        if (files[size]) {
            files[size++] = '\0';
        }
        cairn_buffer code = read_file("", files);
        status = run(world, cairn_buffer_terminate(&code));
        cairn_buffer_free(&code);
    }
    if (status == CAIRN_OK) {
        tell_forms(world);
    } else {
        printf("  %u:%u: %s\n", (unsigned)error.line, (unsigned)error.column, error.message);
    }
    cairn_world_free(world);
}

int main(int count, char **words) {
    if (count == 2) {
        tell_kernels();
        tell_golden_files(words[1]);
        tell_arithmetic();
        tell_live_world();
        tell_history(words[1]);
    } else if (count == 3) {
        cairn_buffer list = read_file("", words[2]);
        (void)cairn_buffer_terminate(&list);
        for (char *line = (char *)list.data, *end; line && (end = strchr(line, '\n')) != NULL;
             line = end + 1) {
            *end = '\0';
            tell_script(line);
        }
        cairn_buffer_free(&list);
    }
    return count == 2 || count == 3 ? EXIT_SUCCESS : EXIT_FAILURE;
}
