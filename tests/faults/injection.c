/* Sweeping the public calls that other tests make. */
#include "faults/injection.h"

#include "base/arena.h"
#include "base/buffer.h"
#include "base/memory.h"
#include "ecs/host.h"
#include "ecs/world.h"
#include "schema/scratch.h"

enum {
    SITE_SLOTS = 1 << 16,
    NOTED_HOSTS = 256,
    LARGEST_WORLD = 1000,
    /* With each so many uses that have nothing new in them, fewer are swept. */
    PATIENCE = 24,
    MOST_IN_TURN = 300,
    LONGEST_TIGHT_ARRAY = 64,
    LONGEST_TIGHT_BUFFER = 4096
};

static _Thread_local bool is_main_thread;
static _Thread_local swept_call *current;
static const void *outermost_frame;

__attribute__((constructor)) static void mark_main_thread(void) {
    is_main_thread = true;
}

/* ---- Which requests to refuse ---- */

static bool add_site(const void *site) {
    static const void *sites[SITE_SLOTS];
    size_t at = (uintptr_t)site * 2654435761U % SITE_SLOTS;
    while (sites[at] && sites[at] != site) {
        at = (at + 1) % SITE_SLOTS;
    }
    bool is_new = !sites[at];
    sites[at] = site;
    return is_new;
}

/* A frame starts with its caller's frame and its return address. Other libraries may keep no such
 * chain, so it is followed only while it leads up the stack. */
__attribute__((no_sanitize("address", "undefined"))) static bool has_new_site(void) {
    bool is_new = false;
    const void *const *frame = __builtin_frame_address(0);
    while ((uintptr_t)frame[0] > (uintptr_t)frame &&
           (uintptr_t)frame[0] < (uintptr_t)outermost_frame) {
        is_new |= add_site(frame[1]);
        frame = frame[0];
    }
    return is_new;
}

static bool refuses(void) {
    return current && sweep_refuses(&current->turns);
}

/* Only the tests of the Flecs adapter have it. It ends the process sooner than fail. */
extern const cairn_allocator cairn_flecs_sure_allocator __attribute__((weak));

static bool may_fail(const cairn_allocator *allocator) {
    return !allocator || !&cairn_flecs_sure_allocator ||
           allocator->resize != cairn_flecs_sure_allocator.resize;
}

/* A lender must see its own failures, which come when its arena is refused. */
static bool refuses_on(const cairn_allocator *allocator) {
    return !(allocator && allocator->resize == cairn_lender_allocator(NULL).resize) &&
           may_fail(allocator) && refuses();
}

static bool is_tight(void) {
    return current && current->turns.is_armed && current->turns.picks;
}

static bool refuses_in(const cairn_arena *arena) {
    return is_tight() && may_fail(&arena->allocator) && refuses();
}

STAND_IN(void *, cairn_allocate, (const cairn_allocator *allocator, size_t count, size_t size)) {
    return refuses_on(allocator) ? NULL : REAL(cairn_allocate)(allocator, count, size);
}

STAND_IN(void *, cairn_allocate_zeroed,
         (const cairn_allocator *allocator, size_t count, size_t size)) {
    return refuses_on(allocator) ? NULL : REAL(cairn_allocate_zeroed)(allocator, count, size);
}

STAND_IN(void *, cairn_reallocate,
         (const cairn_allocator *allocator, void *memory, size_t count, size_t size)) {
    return refuses_on(allocator) ? NULL : REAL(cairn_reallocate)(allocator, memory, count, size);
}

STAND_IN(char *, cairn_duplicate, (const cairn_allocator *allocator, cairn_bytes text)) {
    return refuses_on(allocator) ? NULL : REAL(cairn_duplicate)(allocator, text);
}

STAND_IN(bool, cairn_array_grow,
         (const cairn_allocator *allocator, void *items, size_t *capacity, size_t count,
          size_t extra, size_t item_size)) {
    if (refuses_on(allocator) ||
        !REAL(cairn_array_grow)(allocator, items, capacity, count, extra, item_size)) {
        return false;
    }
    *capacity = is_tight() && count < LONGEST_TIGHT_ARRAY ? count + extra : *capacity;
    return true;
}

STAND_IN(uint8_t *, cairn_buffer_grow, (cairn_buffer * buffer, size_t extra)) {
    uint8_t *end = REAL(cairn_buffer_grow)(buffer, extra);
    if (end && is_tight() && buffer->size < LONGEST_TIGHT_BUFFER) {
        buffer->capacity = buffer->size + extra + 1;
    }
    return end;
}

STAND_IN(void *, cairn_arena_allocate, (cairn_arena * arena, size_t count, size_t size)) {
    return refuses_in(arena) ? NULL : REAL(cairn_arena_allocate)(arena, count, size);
}

STAND_IN(char *, cairn_arena_copy, (cairn_arena * arena, cairn_bytes bytes)) {
    return refuses_in(arena) ? NULL : REAL(cairn_arena_copy)(arena, bytes);
}

/* ---- What must not change ---- */

static struct {
    const void *object;
    cairn_host host;
} hosts[NOTED_HOSTS];
static size_t host_count;

void note_host(const void *object, const cairn_host *host) {
    if (is_main_thread && object) {
        size_t at = host_count++ % NOTED_HOSTS;
        hosts[at].object = object;
        hosts[at].host = host ? *host : (cairn_host){0};
    }
}

const cairn_host *host_of(const void *object) {
    for (size_t age = 1; object && age <= cairn_smaller(host_count, NOTED_HOSTS); age++) {
        size_t at = (host_count - age) % NOTED_HOSTS;
        if (hosts[at].object == object) {
            return &hosts[at].host;
        }
    }
    return NULL;
}

static size_t count_entities(const cairn_host *host) {
    return host && host->entities ? host->entities(host->world, NULL, 0) : 0;
}

static fingerprint fingerprint_of(const swept_call *call) {
    fingerprint print = {0};
    if (call->host && call->host->entities) {
        cairn_cid root;
        print.status = cairn_root(call->host, NULL, NULL, &root, NULL);
        print.root = print.status == CAIRN_OK ? root : print.root;
        print.entity_count = count_entities(call->host);
    }
    if (call->history) {
        cairn_heads heads = cairn_history_heads(call->history);
        print.heads = cairn_cid_of(CAIRN_CODEC_RAW,
                                   cairn_bytes_at(heads.ids, heads.count * sizeof *heads.ids));
    }
    return print;
}

static void require(const swept_call *call, bool condition, const char *otherwise) {
    if (!condition) {
        current = NULL;
        fail_msg("%s, on losing request %zu%s, %s", call->function->name, call->turns.requests,
                 call->turns.is_lasting || call->is_brief ? "" : " and all after it", otherwise);
    }
}

static void put_back(swept_call *call) {
    fingerprint now = fingerprint_of(call);
    const fingerprint *before = &call->before;
    require(call,
            now.status == before->status && !memcmp(&now.root, &before->root, sizeof now.root),
            "changed the world's root");
    require(call, now.entity_count == before->entity_count, "changed the number of entities");
    require(call, !memcmp(&now.heads, &before->heads, sizeof now.heads), "changed the heads");
    if (call->out) {
        require(call, call->may_append || call->out->size == call->out_size,
                "appended to its buffer");
        call->out->size = call->out_size;
        call->out->failed = false;
    }
    if (call->in) {
        *call->in = call->in_before;
    }
}

/* ---- Attempts ---- */

/* Within a transaction, it is the transaction that takes a failed call back. */
static bool suits_a_sweep(const cairn_host *host) {
    const test_heap *heap = test_heap_of(host->allocator);
    const cairn_world *world = cairn_host_built_in_world(host);
    return !(heap && heap->fail_at) && !(world && world->journal.is_open) &&
           count_entities(host) <= LARGEST_WORLD;
}

void call_begin(swept_call *call, const void *frame) {
    swept_function *function = call->function;
    if (!is_main_thread || current || sweep_is_armed() || calls_are_spared() || call->is_spared ||
        (call->out && call->out->failed)) {
        return;
    }
    bool is_resting = function->rest > 0;
    function->rest = is_resting ? function->rest - 1 : function->idle_uses++ / PATIENCE;
    call->host = call->host ? call->host : host_of(call->on_host_of);
    if (is_resting || (call->host && !suits_a_sweep(call->host))) {
        return;
    }
    bool takes_each = function->uses++ == 0 && sweep_is_thorough();
    call->turns = SWEEP_OF(&call->heap, .is_brief = call->is_brief,
                           .picks = takes_each ? NULL : has_new_site);
    call->is_swept = true;
    current = call;
    outermost_frame = frame;
    call->before = fingerprint_of(call);
    call->out_size = call->out ? call->out->size : 0;
    call->in_before = call->in ? *call->in : call->in_before;
    sweep_arm(&call->turns);
}

bool call_again(swept_call *call, cairn_status status) {
    if (!call->is_swept) {
        return false;
    }
    /* A call that is wrong anyway may say so, as long as it says the same with enough memory. */
    bool is_starved = call->turns.has_refused && status == CAIRN_ERROR_MEMORY;
    current = NULL;
    (void)sweep_judge(&call->turns, is_starved ? status : CAIRN_OK, call->error);
    current = call;
    if (!call->turns.is_over) {
        call->function->idle_uses = call->function->rest = 0;
    }
    if (call->turns.is_over || status == CAIRN_OK) {
        require(call, !call->other_failure || call->other_failure == status,
                "gave a status that it does not give otherwise");
        current = NULL;
        return false;
    }
    /* A sink can only say that it has failed, not why, and no adapter need do better. */
    bool is_vague = (call->may_append && call->out->failed && status == CAIRN_ERROR_IO) ||
                    (call->host && !cairn_host_built_in_world(call->host));
    call->other_failure = is_starved || is_vague ? call->other_failure : status;
    put_back(call);
    call->turns.picks = call->turns.spared < MOST_IN_TURN ? call->turns.picks : has_new_site;
    sweep_arm(&call->turns);
    return true;
}
