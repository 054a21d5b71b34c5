/* Large packs that are on their way out of a server or into it, a slice at a time. */
#ifndef CAIRN_NET_SERVER_PARCELS_H
#define CAIRN_NET_SERVER_PARCELS_H

#include "net/wire.h"

enum {
    CAIRN_PARCELS = 4,                 /* In each direction. */
    CAIRN_PARCEL_LIFE = 10 * 60 * 1000 /* Milliseconds since it was last used. */
};

typedef struct cairn_parcel {
    cairn_actor owner; /* Only it may go on with the parcel. */
    cairn_cid of;      /* All zero for a pack that is small, and in a free place. */
    int64_t used_at;
    cairn_buffer pack;

    /* On its way out: the reply's other keys with their values, before the pack and after it. */
    cairn_buffer head;
    cairn_buffer tail;
    size_t key_count;
    bool is_snapshot;
} cairn_parcel;

/* All zero is empty. */
typedef struct cairn_parcels {
    cairn_parcel outgoing[CAIRN_PARCELS];
    cairn_parcel incoming[CAIRN_PARCELS];
} cairn_parcels;

cairn_parcel cairn_parcel_start(const cairn_allocator *allocator, const cairn_actor *owner);
void cairn_parcel_free(cairn_parcel *parcel);

/* Frees those that were last used before that time. */
void cairn_parcels_expire(cairn_parcels *parcels, int64_t before);

/* Appends the reply with the slice that is asked for, if its pack is still here. */
bool cairn_parcels_resume(cairn_parcels *parcels, const cairn_actor *owner, bool is_snapshot,
                          const cairn_slice *resume, cairn_buffer *reply);

/* Appends the reply for a new parcel, and takes the parcel over if more slices are to come. */
cairn_status cairn_parcels_send(cairn_parcels *parcels, cairn_parcel *parcel,
                                const cairn_slice *resume, cairn_buffer *reply, cairn_error *error);

/* Adds a slice to an upload if it is the next, and gives the upload, which the caller frees once it
 * is whole. Gives NULL if every place holds one that was used after `active_since`. */
cairn_status cairn_parcels_receive(cairn_parcels *parcels, const cairn_parcel *empty,
                                   const cairn_slice *slice, cairn_bytes bytes,
                                   int64_t active_since, cairn_parcel **upload, cairn_error *error);

#endif
