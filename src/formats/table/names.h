/* The table of what files call types and members, which docs/aurora.md describes. */
#ifndef CAIRN_FORMATS_TABLE_NAMES_H
#define CAIRN_FORMATS_TABLE_NAMES_H

#include "cairn/aurora.h"
#include "formats/loose/value.h"

/* All zero renames nothing. */
typedef struct cairn_names {
    cairn_loose types;   /* From a type's path to its name in files. */
    cairn_loose members; /* From a type's path to a map, from a member's name to that in files. */
    cairn_id *ids;       /* Of each type in `members`, for its user to fill in. */
} cairn_names;

/* Reads a file, which may be NULL. */
cairn_status cairn_names_read(cairn_arena *arena, const cairn_text_file *file, cairn_names *names,
                              cairn_error *error);

/* The same for a value that has been parsed, and may be ABSENT. */
cairn_status cairn_names_take(cairn_arena *arena, const cairn_loose *table, const char *file,
                              cairn_names *names, cairn_error *error);

/* Each of these gives nothing for what the table does not rename. */
cairn_bytes cairn_names_type_in_file(const cairn_names *names, cairn_bytes path);
cairn_bytes cairn_names_own_type(const cairn_names *names, cairn_bytes name);

/* Each of these gives `name` back for what the table does not rename. */
cairn_bytes cairn_names_member_in_file(const cairn_names *names, const cairn_id *type,
                                       cairn_bytes name);
cairn_bytes cairn_names_own_member(const cairn_names *names, const cairn_id *type,
                                   cairn_bytes name);

#endif
