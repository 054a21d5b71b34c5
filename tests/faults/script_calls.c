/* Sweeps of the calls that run, lint and write scripts. */
#include "faults/injection.h"

static void ignore_finding(void *context, const cairn_error *finding) {
    (void)context;
    (void)finding;
}

SWEPT(cairn_script_run, (cairn_world * world, const cairn_script_desc *desc, cairn_error *error),
      (world, desc, error), .host = HOST_OF(world), .error = error)

SWEPT(cairn_script_add_function,
      (cairn_world * world, const cairn_script_function_desc *desc, cairn_entity *function,
       cairn_error *error),
      (world, desc, function, error), .host = HOST_OF(world), .error = error)

SWEPT(cairn_script_add_constant,
      (cairn_world * world, const cairn_script_constant_desc *desc, cairn_entity *constant,
       cairn_error *error),
      (world, desc, constant, error), .host = HOST_OF(world), .error = error)

SWEPT(cairn_script_write,
      (const cairn_host *host, const cairn_selection *selection, cairn_buffer *script,
       cairn_error *error),
      (host, selection, script, error), .host = host, .out = script, .error = error)

REHEARSED(cairn_script_lint,
          (const cairn_script_desc *desc, const cairn_allocator *allocator,
           cairn_finding_fn *on_finding, void *context, cairn_error *error),
          (desc, allocator, on_finding, context, error),
          (desc, allocator, ignore_finding, context, error), .error = error)

SWEPT(cairn_script_pin,
      (cairn_world * world, const cairn_script_desc *desc, cairn_finding_fn *on_finding,
       void *context, cairn_buffer *pinned, cairn_error *error),
      (world, desc, on_finding, context, pinned, error), .host = HOST_OF(world), .out = pinned,
      .is_spared = on_finding != NULL, .error = error)
