/* The values of the built-in type flecs.script.math.Rng. */
#include "ecs/rng.h"

#include "ecs/authoring.h"
#include "ecs/world.h"

/* Widynski's Middle Square Weyl Sequence. */
typedef struct cairn_rng_sequence {
    uint64_t state;
    uint64_t weyl; /* Zero until the first draw, which reads the seed. */
    size_t holders;
} sequence;

static void construct(void *allocator, void *value) {
    cairn_rng *rng = value;
    rng->sequence = cairn_allocate_zeroed(allocator, 1, sizeof(sequence));
    if (rng->sequence) {
        rng->sequence->holders = 1;
    }
}

static void destroy(void *allocator, void *value) {
    sequence *held = ((cairn_rng *)value)->sequence;
    if (held && --held->holders == 0) {
        cairn_deallocate(allocator, held);
    }
}

static bool copy(void *allocator, void *to, const void *from) {
    (void)allocator;
    cairn_rng *rng = memcpy(to, from, sizeof *rng);
    if (rng->sequence) {
        rng->sequence->holders++;
    }
    return true;
}

cairn_status cairn_rng_declare(cairn_world *world, cairn_entity type) {
    cairn_member seed = {.name = "seed", .kind = CAIRN_KIND_U64};
    cairn_hooks hooks = CAIRN_DESC(cairn_hooks, .context = &world->allocator,
                                   .construct = construct, .destroy = destroy, .copy = copy);
    cairn_layout layout = {CAIRN_LAYOUT_SIZES,
                           .kind = CAIRN_KIND_STRUCT,
                           .size = sizeof(cairn_rng),
                           .alignment = _Alignof(cairn_rng),
                           .members = &seed,
                           .member_count = 1,
                           .hooks = &hooks};
    return cairn_type_declare(world, type, &layout);
}

bool cairn_rng_draw(const cairn_rng *rng, uint64_t *number) {
    sequence *at = rng->sequence;
    if (!at) {
        return false;
    }
    uint64_t state = at->weyl ? at->state : rng->seed;
    at->weyl += UINT64_C(0xb5ad4eceda1ce2a9);
    state = (state * state) + at->weyl;
    *number = at->state = (state >> 32) | (state << 32);
    return true;
}
