/* Writing a world as a Flecs script of plain declarations. */
#ifndef CAIRN_SCRIPT_WRITER_H
#define CAIRN_SCRIPT_WRITER_H

#include "cairn/host.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What every written script starts with, so that a tool can tell it from one written by hand. */
#define CAIRN_SCRIPT_HEADING "// Written by Cairn."

/* Appends a script that runs, in an empty world, to the root of the selection, which may be NULL.
 * The same root always gives the same text. A terminator follows it, which `size` does not count.
 *
 * The script is run in a scratch world before it is given out, with the host's allocator. */
CAIRN_API cairn_status cairn_script_write(const cairn_host *host, const cairn_selection *selection,
                                          cairn_buffer *script, cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
