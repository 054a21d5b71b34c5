/* Turning the ids in an image into records, checking that each has the role that its uses give it.
 */
#include "schema/layout.h"
#include "schema/record.h"
#include "snapshot/read/loader.h"

/* Finds the record that `from` refers to, and flags it as mentioned or as used. */
static cairn_status resolve(const cairn_loader *loader, uint32_t from, const cairn_id *id,
                            uint8_t flag, uint32_t *record) {
    *record = cairn_image_find(loader->image, id);
    cairn_record *found = &loader->image->records.items[*record];
    if (*record && (flag != CAIRN_RECORD_USED || found->flags & CAIRN_RECORD_DEFINED)) {
        found->flags |= flag;
        return CAIRN_OK;
    }
    char digits[CAIRN_ID_TEXT_SIZE];
    cairn_error_set(loader->error, CAIRN_ERROR_FORMAT, "it refers to #%s, which is not %s",
                    cairn_id_format(id, digits),
                    *record ? "among the definitions" : "in the snapshot");
    return cairn_error_in_record(loader->error, CAIRN_ERROR_FORMAT, loader->image, from);
}

static cairn_status link_parents(const cairn_loader *loader) {
    cairn_snapshot *image = loader->image;
    cairn_record *records = image->records.items;
    for (size_t i = 0; i < loader->parents.count; i++) {
        const cairn_mention *link = &loader->parents.items[i];
        uint32_t parent = 0;
        CAIRN_TRY(resolve(loader, link->record, &link->id, CAIRN_RECORD_MENTIONED, &parent));
        if (!loader->add_rows && records[link->record].role == CAIRN_ROLE_CONTENT &&
            records[parent].role == CAIRN_ROLE_CONTENT) {
            return cairn_loader_refuse(loader, link->record,
                                       "it is listed apart from its parent, which is selected");
        }
        records[link->record].parent = parent;
    }
    return cairn_levels_build(&image->arena.allocator, &records->parent, sizeof *records,
                              image->records.count, image->records.count, &image->levels,
                              loader->error);
}

static cairn_status link_part(const cairn_loader *loader, uint32_t from, cairn_shape_part *part) {
    bool is_base = part->section == CAIRN_SECTION_BASES;
    if (!is_base) {
        CAIRN_TRY(resolve(loader, from, part->first_id, CAIRN_RECORD_USED, &part->first));
    }
    if (part->second_id) {
        CAIRN_TRY(resolve(loader, from, part->second_id,
                          is_base ? CAIRN_RECORD_USED : CAIRN_RECORD_MENTIONED, &part->second));
    }
    if (part->layout) {
        CAIRN_TRY(resolve(loader, from, &part->layout->layout->id, CAIRN_RECORD_USED, &part->type));
    }
    uint32_t type = part->section == CAIRN_SECTION_TAGS ? part->first : part->type;
    if (cairn_image_layout(loader->image, type) == part->layout) {
        return CAIRN_OK;
    }
    cairn_error_set(loader->error, CAIRN_ERROR_LAYOUT, "%s",
                    part->layout ? "the value's layout is not the one that its type has"
                                 : "a type is listed as a tag");
    (void)cairn_error_in_type(loader->error, CAIRN_ERROR_LAYOUT, loader->image, type);
    return cairn_error_in_record(loader->error, CAIRN_ERROR_LAYOUT, loader->image, from);
}

static cairn_status link_parts(const cairn_loader *loader) {
    for (size_t i = 0; i < loader->image->shapes.count; i++) {
        const cairn_shape *shape = &loader->image->shapes.items[i];
        for (size_t part = 0; part < shape->part_count; part++) {
            CAIRN_TRY(link_part(loader, shape->example, &shape->parts[part]));
        }
    }
    for (size_t i = 0; i < loader->in_values.count; i++) {
        const cairn_mention *link = &loader->in_values.items[i];
        uint32_t target = 0;
        CAIRN_TRY(resolve(loader, link->record, &link->id, CAIRN_RECORD_MENTIONED, &target));
    }
    return CAIRN_OK;
}

static cairn_status link_nested_type(void *context, const cairn_layout *nested) {
    cairn_loader *loader = context;
    uint32_t type = 0;
    CAIRN_TRY(resolve(loader, loader->record, &nested->id, CAIRN_RECORD_USED, &type));
    loader->scratch.size = 0;
    cairn_layout_write_record(nested, &loader->scratch);
    CAIRN_TRY(cairn_buffer_status(&loader->scratch, loader->error));
    const cairn_stored_layout *own = cairn_image_layout(loader->image, type);
    if (!own || !cairn_bytes_equal(own->record, cairn_buffer_bytes(&loader->scratch))) {
        return cairn_loader_refuse(loader, loader->record,
                                   "a type in its layout differs from that type's own");
    }
    return CAIRN_OK;
}

static cairn_status link_types(cairn_loader *loader) {
    for (size_t i = 0; i < loader->image->types.count; i++) {
        const cairn_stored_type *type = &loader->image->types.items[i];
        loader->record = type->record;
        CAIRN_TRY(cairn_layout_visit_types(type->layout->layout, link_nested_type, loader));
    }
    return CAIRN_OK;
}

/* A reference block's name, parent, layout and path must be those of its entity. */
static cairn_status check_reference(cairn_loader *loader, cairn_bytes bytes) {
    const cairn_snapshot *image = loader->image;
    const cairn_record *records = image->records.items;
    cairn_entity_block block;
    CAIRN_TRY(cairn_reference_block_read(bytes, &block, loader->error));
    uint32_t record = cairn_image_find(image, block.id);
    cairn_image_path(image, record, &loader->scratch);
    CAIRN_TRY(cairn_buffer_status(&loader->scratch, loader->error));
    if (!cairn_bytes_equal(block.path, cairn_buffer_bytes(&loader->scratch))) {
        return cairn_loader_refuse(loader, record, "its 'path' is not that of its name and parent");
    }
    const cairn_stored_layout *layout = cairn_image_layout(image, record);
    bool same_layout = layout && block.layout
                           ? memcmp(&layout->hash, block.layout, sizeof *block.layout) == 0
                           : !layout && !block.layout;
    if (!same_layout || !cairn_bytes_equal(block.name, cairn_image_name(image, record)) ||
        !cairn_id_equal(block.parent ? block.parent : &records[0].id,
                        &records[records[record].parent].id)) {
        return cairn_loader_refuse(loader, record,
                                   "its reference block has another name, parent or layout");
    }
    return CAIRN_OK;
}

static cairn_status check_role(cairn_loader *loader, uint32_t record) {
    const cairn_record *entity = &loader->image->records.items[record];
    bool is_defined = entity->flags & CAIRN_RECORD_DEFINED;
    bool is_needed = entity->flags & CAIRN_RECORD_USED;
    if (entity->role == CAIRN_ROLE_CONTENT) {
        is_needed = is_needed || cairn_image_is_type_or_prefab(loader->image, record);
    } else {
        is_needed = is_needed || cairn_image_is_held(loader->image, record);
        CAIRN_TRY(check_reference(loader, cairn_bytes_at(entity->block, entity->block_size)));
    }
    if (is_defined != is_needed) {
        return cairn_loader_refuse(loader, record,
                                   is_defined ? "it is among the definitions, but nothing uses it"
                                              : "it is missing from the definitions");
    }
    /* A value that is still to come may mention it. */
    if (entity->role == CAIRN_ROLE_OUTSIDE && !(entity->flags & CAIRN_RECORD_MENTIONED) &&
        !loader->add_rows) {
        return cairn_loader_refuse(loader, record, "it is outside, but nothing mentions it");
    }
    return CAIRN_OK;
}

cairn_status cairn_loader_link(cairn_loader *loader) {
    CAIRN_TRY(link_parents(loader));
    CAIRN_TRY(link_parts(loader));
    CAIRN_TRY(link_types(loader));
    for (uint32_t record = 1; record < loader->image->records.count; record++) {
        CAIRN_TRY(check_role(loader, record));
    }
    for (size_t i = 0; i < loader->listings.count; i++) {
        CAIRN_TRY(check_reference(loader, loader->listings.items[i]));
    }
    return CAIRN_OK;
}
