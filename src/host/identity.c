/* Deriving stable ids. */
#include "host/identity.h"

#include "base/bytes.h"

size_t cairn_id_write_message(uint8_t *message, const cairn_id *parent, cairn_id_source source,
                              cairn_bytes material, uint64_t attempt) {
    memcpy(message, parent ? parent : &(cairn_id){{0}}, sizeof *parent);
    message[sizeof *parent] = (uint8_t)source;
    cairn_store_big_endian(message + CAIRN_ID_ATTEMPT_AT, attempt);
    if (material.size) {
        memcpy(message + CAIRN_ID_MATERIAL_AT, material.data, material.size);
    }
    return CAIRN_ID_MATERIAL_AT + material.size;
}

cairn_id cairn_id_derive_from(const cairn_sha256_kernel *kernel, const cairn_id *parent,
                              cairn_id_source source, cairn_bytes material, uint64_t attempt) {
    uint8_t message[CAIRN_ID_MATERIAL_AT + CAIRN_MAX_NAME_SIZE];
    size_t size = cairn_id_write_message(message, parent, source, material, attempt);
    cairn_digest digest = cairn_sha256(kernel, cairn_bytes_at(message, size));
    cairn_id id;
    memcpy(&id, &digest, sizeof id);
    return id;
}

cairn_id cairn_id_derive(const cairn_id *parent, cairn_bytes name, uint64_t attempt) {
    if (name.size > CAIRN_MAX_NAME_SIZE) {
        return (cairn_id){{0}};
    }
    return cairn_id_derive_from(cairn_sha256_select(), parent, CAIRN_ID_FROM_NAME, name, attempt);
}

static cairn_id named(const cairn_sha256_kernel *kernel, const cairn_id *parent, const char *name) {
    return cairn_id_derive_from(kernel, parent, CAIRN_ID_FROM_NAME, cairn_text(name), 0);
}

cairn_known_ids cairn_known_ids_derive(const cairn_sha256_kernel *kernel) {
    cairn_id flecs = named(kernel, NULL, "flecs");
    cairn_id core = named(kernel, &flecs, "core");
    cairn_id sync = named(kernel, NULL, "sync");
    return (cairn_known_ids){
        .is_a = named(kernel, &core, "IsA"),
        .prefab = named(kernel, &core, "Prefab"),
        .ordered_children = named(kernel, &core, "OrderedChildren"),
        .on_instantiate = named(kernel, &core, "OnInstantiate"),
        .inherit = named(kernel, &core, "Inherit"),
        .merge = named(kernel, &sync, "Merge"),
        .sync = named(kernel, &sync, "Sync"),
        .ephemeral = named(kernel, &sync, "Ephemeral"),
    };
}
