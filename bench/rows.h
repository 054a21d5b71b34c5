/* The rows of cairn-bench. To add one, write its function in its family's file, declare it here and
 * give it a line in main.c. */
#ifndef CAIRN_BENCH_ROWS_H
#define CAIRN_BENCH_ROWS_H

#include "measure.h"

/* archive_rows.c */
bench_result bench_archive_save(void);
bench_result bench_archive_load(void);
bench_result bench_archive_size(void);

/* ecs_rows.c */
bench_result bench_ecs_create(void);
bench_result bench_ecs_move(void);
bench_result bench_ecs_get(void);
bench_result bench_ecs_ref(void);
bench_result bench_ecs_set(void);
bench_result bench_ecs_query(void);
bench_result bench_ecs_delete(void);

/* flecs_rows.c */
bench_result bench_flecs_root(void);
bench_result bench_flecs_frame(void);
const char *bench_adapter_missing(void);

/* hash_rows.c */
bench_result bench_hash(void);

/* merge_rows.c */
bench_result bench_merge_scale(void);

/* node_rows.c */
bench_result bench_wasm_root(void);
bench_result bench_node_merge(void);
bench_result bench_node_text(void);
const char *bench_node_missing(void);
const char *bench_loro_missing(void);
const char *bench_trace_missing(void);

/* repo_rows.c */
bench_result bench_commit(void);
bench_result bench_open(void);

/* rollback_rows.c */
bench_result bench_rollback(void);

/* script_rows.c */
bench_result bench_script(void);
const char *bench_script_missing(void);

/* snapshot_rows.c */
bench_result bench_root(void);
bench_result bench_root_scale(void);
bench_result bench_restore(void);
bench_result bench_diff(void);

/* sync_rows.c */
bench_result bench_sync_bytes(void);
bench_result bench_serve(void);

/* tracker_rows.c */
bench_result bench_root_threads(void);
bench_result bench_dirty_one(void);
bench_result bench_dirty_percent(void);
bench_result bench_memory(void);

#endif
