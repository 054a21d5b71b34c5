/* Whole files of TOML or JSON, to and from loose values. */
#ifndef CAIRN_FORMATS_LOOSE_FILE_H
#define CAIRN_FORMATS_LOOSE_FILE_H

#include "formats/loose/value.h"

/* TOML has no null and no integer past 63 bits. A table with only this key holds JSON text. */
#define CAIRN_TOML_ESCAPE "$json"

/* Gives a file's text as cairn_unicode_decode does, in the arena if it had to be converted. */
cairn_status cairn_text_decode(cairn_arena *arena, const char *name, cairn_bytes contents,
                               cairn_bytes *text, cairn_error *error);

/* Reads JSON if the file starts with a brace, and otherwise TOML. The value points into the arena
 * and into `contents`. `is_json` may be NULL. */
cairn_status cairn_loose_read_file(cairn_arena *arena, const char *name, cairn_bytes contents,
                                   cairn_loose *value, bool *is_json, cairn_error *error);

/* The `line` of a TOML string that spans lines is that of its first character. */
cairn_status cairn_loose_parse_toml(cairn_arena *arena, cairn_bytes text, cairn_loose *value,
                                    cairn_error *error);

/* Each appends a map in the order of its entries, leaving out the ABSENT ones. */
void cairn_loose_write_toml(const cairn_loose *map, cairn_buffer *out);
void cairn_loose_write_json(const cairn_loose *map, cairn_buffer *out);

#endif
