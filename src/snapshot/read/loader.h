/* The work in progress of filling an image, shared by the passes that do it. */
#ifndef CAIRN_SNAPSHOT_READ_LOADER_H
#define CAIRN_SNAPSHOT_READ_LOADER_H

#include "snapshot/read/image.h"

/* An id in a record's block, which can be looked up once all the records are there. */
typedef struct cairn_mention {
    cairn_id id;
    uint32_t record;
} cairn_mention;

typedef CAIRN_ARRAY(cairn_mention) cairn_mention_list;

typedef struct cairn_loader cairn_loader;

/* Adds the records of the content, which no tree lists, and sets `orders`. */
typedef cairn_status cairn_rows_fn(void *context, cairn_loader *loader);

struct cairn_loader {
    cairn_snapshot *image;
    cairn_block_reader reader;
    cairn_error *error;
    cairn_buffer scratch;

    CAIRN_ARRAY(uint32_t) named;
    bool has_orders; /* Some block has an order, or the tag that calls for one. */
    cairn_mention_list in_values;
    cairn_mention_list parents;
    CAIRN_ARRAY(cairn_bytes) listings; /* The reference blocks of definitions that are content. */

    uint32_t record; /* The one whose parts are being read. */
    CAIRN_ARRAY(cairn_shape_part) parts;
    uint32_t last_shape;
    cairn_index shapes_by_parts;

    /* The type of a value that was refused, to be named if its path can be found. */
    const cairn_id *refused_type;

    /* Set if the content comes apart from its values. Every row then names its parent. */
    CAIRN_ZERO_UNTIL_SET cairn_rows_fn *add_rows;
    void *rows_context;
    cairn_bytes orders; /* The ids of the children of each ordered row in turn. */
};

/* Fills a new image with the reference blocks in a trusted store, and with what `add_rows` adds. */
cairn_status cairn_image_load_apart(cairn_snapshot *image, const cairn_store *store,
                                    const cairn_root_block *trees, cairn_rows_fn *add_rows,
                                    void *context, cairn_error *error);

/* Adds a record that is apart, from a block that lasts and has null for each value. */
cairn_status cairn_loader_add_row(cairn_loader *loader, cairn_bytes bytes,
                                  const cairn_entity_block *block);

static inline cairn_status cairn_loader_refuse(const cairn_loader *loader, uint32_t record,
                                               const char *cause) {
    cairn_error_set(loader->error, CAIRN_ERROR_FORMAT, "%s", cause);
    (void)cairn_error_in_record(loader->error, CAIRN_ERROR_FORMAT, loader->image, record);
    return CAIRN_ERROR_FORMAT;
}

/* Checks the parts and values in a record's block, and sets the record's shape. */
cairn_status cairn_loader_read_parts(cairn_loader *loader, uint32_t record,
                                     const cairn_entity_block *block);

/* These follow once all the records are there, and check what no single block can show. */
cairn_status cairn_loader_link(cairn_loader *loader);
cairn_status cairn_loader_check_names(const cairn_loader *loader);
cairn_status cairn_loader_read_orders(cairn_loader *loader);
cairn_status cairn_loader_check_bases(const cairn_loader *loader);

#endif
