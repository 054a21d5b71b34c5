/* Large packs that are on their way out of a server or into it. */
#include "net/server/parcels.h"

#include "ipld/cid.h"
#include "net/platform.h"

cairn_parcel cairn_parcel_start(const cairn_allocator *allocator, const cairn_actor *owner) {
    cairn_buffer empty = {.allocator = *allocator};
    return (cairn_parcel){.owner = *owner, .pack = empty, .head = empty, .tail = empty};
}

void cairn_parcel_free(cairn_parcel *parcel) {
    cairn_buffer_free(&parcel->pack);
    cairn_buffer_free(&parcel->head);
    cairn_buffer_free(&parcel->tail);
    *parcel = (cairn_parcel){0};
}

void cairn_parcels_expire(cairn_parcels *parcels, int64_t before) {
    for (size_t i = 0; i < CAIRN_PARCELS; i++) {
        if (parcels->outgoing[i].used_at < before) {
            cairn_parcel_free(&parcels->outgoing[i]);
        }
        if (parcels->incoming[i].used_at < before) {
            cairn_parcel_free(&parcels->incoming[i]);
        }
    }
}

static cairn_parcel *find(cairn_parcel *places, const cairn_actor *owner, const cairn_cid *of) {
    for (cairn_parcel *each = places; each < places + CAIRN_PARCELS && of->codec; each++) {
        if (cairn_cid_equal(&each->of, of) && memcmp(&each->owner, owner, sizeof *owner) == 0) {
            return each;
        }
    }
    return NULL;
}

static cairn_parcel *least_used(cairn_parcel *places) {
    cairn_parcel *chosen = places;
    for (cairn_parcel *each = places; each < places + CAIRN_PARCELS; each++) {
        chosen = each->used_at < chosen->used_at ? each : chosen;
    }
    return chosen;
}

/* Returns whether more slices follow. */
static bool write_reply(cairn_parcel *parcel, const cairn_slice *resume, cairn_buffer *reply) {
    const cairn_buffer *pack = &parcel->pack;
    bool is_sliced = parcel->of.codec != 0;
    bool goes_on =
        is_sliced && cairn_cid_equal(&resume->of, &parcel->of) && resume->offset < pack->size;
    size_t offset = goes_on ? (size_t)resume->offset : 0;
    size_t size = cairn_smaller(pack->size - offset, CAIRN_SLICE_SIZE);
    cairn_cbor_write_head(reply, CAIRN_CBOR_MAP, parcel->key_count + 1 + is_sliced);
    cairn_buffer_append(reply, parcel->head.data, parcel->head.size);
    cairn_wire_write_bytes(reply, "pack", cairn_bytes_at(size ? pack->data + offset : NULL, size));
    if (is_sliced) {
        cairn_wire_write_slice(reply, &(cairn_slice){parcel->of, pack->size, offset});
    }
    cairn_buffer_append(reply, parcel->tail.data, parcel->tail.size);
    parcel->used_at = cairn_net_now();
    return offset + size < pack->size;
}

bool cairn_parcels_resume(cairn_parcels *parcels, const cairn_actor *owner, bool is_snapshot,
                          const cairn_slice *resume, cairn_buffer *reply) {
    cairn_parcel *parcel = find(parcels->outgoing, owner, &resume->of);
    if (!parcel || parcel->is_snapshot != is_snapshot) {
        return false;
    }
    if (!write_reply(parcel, resume, reply)) {
        cairn_parcel_free(parcel);
    }
    return true;
}

cairn_status cairn_parcels_send(cairn_parcels *parcels, cairn_parcel *parcel,
                                const cairn_slice *resume, cairn_buffer *reply,
                                cairn_error *error) {
    CAIRN_TRY(cairn_buffer_status(&parcel->head, error));
    CAIRN_TRY(cairn_buffer_status(&parcel->tail, error));
    if (parcel->pack.size > CAIRN_SLICE_SIZE) {
        parcel->of = cairn_cid_of(CAIRN_CODEC_RAW, cairn_buffer_bytes(&parcel->pack));
    }
    if (write_reply(parcel, resume, reply)) {
        cairn_parcel *place = find(parcels->outgoing, &parcel->owner, &parcel->of);
        place = place ? place : least_used(parcels->outgoing);
        cairn_parcel_free(place);
        *place = *parcel;
        *parcel = (cairn_parcel){0};
    }
    return CAIRN_OK;
}

cairn_status cairn_parcels_receive(cairn_parcels *parcels, const cairn_parcel *empty,
                                   const cairn_slice *slice, cairn_bytes bytes,
                                   int64_t active_since, cairn_parcel **upload,
                                   cairn_error *error) {
    *upload = NULL;
    if (bytes.size > slice->size - slice->offset) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "a slice ends past the end of its pack");
    }
    cairn_parcel *parcel = find(parcels->incoming, &empty->owner, &slice->of);
    if (!parcel) {
        parcel = least_used(parcels->incoming);
        if (parcel->of.codec && parcel->used_at > active_since) {
            return CAIRN_OK;
        }
        cairn_parcel_free(parcel);
        *parcel = *empty;
        parcel->of = slice->of;
        parcel->used_at = cairn_net_now();
    }
    /* Only progress keeps a place. */
    if (slice->offset == parcel->pack.size && bytes.size) {
        cairn_buffer_append(&parcel->pack, bytes.data, bytes.size);
        parcel->used_at = bytes.size >= CAIRN_SLICE_SIZE / 32 ? cairn_net_now() : parcel->used_at;
    }
    cairn_status status = cairn_buffer_status(&parcel->pack, error);
    if (status == CAIRN_OK && parcel->pack.size >= slice->size) {
        cairn_cid actual = cairn_cid_of(CAIRN_CODEC_RAW, cairn_buffer_bytes(&parcel->pack));
        if (!cairn_cid_equal(&actual, &slice->of)) {
            status =
                CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "the slices of a pack do not match its CID");
        }
    }
    if (status != CAIRN_OK) {
        cairn_parcel_free(parcel);
        return status;
    }
    *upload = parcel;
    return CAIRN_OK;
}
