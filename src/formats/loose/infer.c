/* Inferring the layout of a type from its values. */
#include "formats/loose/infer.h"

#include "base/buffer.h"
#include "base/utf8.h"
#include "schema/layout.h"

enum {
    SAW_NULL = 1 << 0,
    SAW_BOOL = 1 << 1,
    SAW_INTEGER = 1 << 2,
    SAW_REAL = 1 << 3,
    SAW_TEXT = 1 << 4,
    SAW_LIST = 1 << 5,
    SAW_MAP = 1 << 6,
    SAW_IRREGULAR = 1 << 7, /* Only `any` can hold it. */
    SAW_KINDS = (1 << 8) - 2,

    SAW_NEGATIVE = 1 << 8,
    SAW_PAST_F64 = 1 << 9,
    SAW_PAST_I64 = 1 << 10,
    SAW_WORDS = 1 << 11, /* Text that is no float in quotes. */

    /* An option and a vector or struct at each level stay within the limit on layouts. */
    MAX_DEPTH = (CAIRN_MAX_LAYOUT_DEPTH / 2) - 1,
    /* A map with more keys than this is a dictionary, not a struct. */
    MAX_MEMBERS = 1024
};

static bool add(cairn_arena *arena, cairn_guess *guess, const cairn_loose *value, size_t depth);

/* Maps mostly list their keys in one order, so the search starts after the last member found. */
static cairn_guess *find_member(cairn_guess *guess, cairn_guess *last, cairn_bytes name) {
    if (last && last->next && cairn_bytes_equal(cairn_text(last->next->name), name)) {
        return last->next;
    }
    cairn_guess *member = guess->first_member;
    while (member && !cairn_bytes_equal(cairn_text(member->name), name)) {
        member = member->next;
    }
    return member;
}

static cairn_guess *add_member(cairn_arena *arena, cairn_guess *guess, cairn_bytes name) {
    cairn_guess **end = &guess->first_member;
    size_t count = 0;
    for (; *end; count++) {
        end = &(*end)->next;
    }
    if (count >= MAX_MEMBERS || cairn_name_check(name, CAIRN_ERROR_FORMAT, NULL) != CAIRN_OK) {
        guess->seen |= SAW_IRREGULAR;
    }
    cairn_guess *member = cairn_arena_allocate(arena, 1, sizeof *member);
    if (member) {
        member->name = cairn_arena_copy(arena, name);
    }
    *end = member && member->name ? member : NULL;
    return *end;
}

static bool add_map(cairn_arena *arena, cairn_guess *guess, const cairn_loose *map, size_t depth) {
    cairn_guess *member = NULL;
    guess->count++;
    for (size_t i = 0; i < map->as.list.count && !(guess->seen & SAW_IRREGULAR); i++) {
        const cairn_loose *entry = &map->as.list.items[i];
        member = find_member(guess, member, entry->key);
        member = member ? member : add_member(arena, guess, entry->key);
        if (!member || !add(arena, member, entry, depth + 1)) {
            return false;
        }
        member->uses++;
    }
    return true;
}

static bool add_list(cairn_arena *arena, cairn_guess *guess, const cairn_loose *list,
                     size_t depth) {
    if (!guess->element) {
        guess->element = cairn_arena_allocate(arena, 1, sizeof *guess->element);
    }
    bool ok = guess->element != NULL;
    for (size_t i = 0; ok && i < list->as.list.count; i++) {
        ok = add(arena, guess->element, &list->as.list.items[i], depth + 1);
    }
    return ok;
}

static unsigned traits_of_integer(const cairn_loose *value) {
    unsigned seen = value->kind == CAIRN_LOOSE_NEGATIVE ? SAW_NEGATIVE : 0;
    seen |= value->as.integer >= UINT64_C(1) << 53 ? SAW_PAST_F64 : 0;
    return seen | (value->as.integer > INT64_MAX ? SAW_PAST_I64 : 0);
}

static bool is_quoted_float(cairn_bytes text) {
    cairn_loose number;
    return cairn_bytes_equal(text, cairn_text("NaN")) ||
           cairn_bytes_equal(text, cairn_text("Inf")) ||
           (cairn_loose_parse_number(text, &number) && number.kind == CAIRN_LOOSE_REAL);
}

static bool add(cairn_arena *arena, cairn_guess *guess, const cairn_loose *value, size_t depth) {
    switch (value->kind) {
    case CAIRN_LOOSE_BOOL:
        guess->seen |= SAW_BOOL;
        return true;
    case CAIRN_LOOSE_UNSIGNED:
    case CAIRN_LOOSE_NEGATIVE:
        guess->seen |= SAW_INTEGER | traits_of_integer(value);
        return true;
    case CAIRN_LOOSE_REAL:
        guess->seen |= SAW_REAL;
        return true;
    case CAIRN_LOOSE_TEXT:
        guess->seen |= value->as.text.size && memchr(value->as.text.data, 0, value->as.text.size)
                           ? SAW_IRREGULAR
                           : SAW_TEXT;
        guess->seen |= guess->seen & SAW_WORDS || is_quoted_float(value->as.text) ? 0 : SAW_WORDS;
        return true;
    case CAIRN_LOOSE_LIST:
        guess->seen |= depth < MAX_DEPTH ? SAW_LIST : SAW_IRREGULAR;
        return guess->seen & SAW_IRREGULAR || add_list(arena, guess, value, depth);
    case CAIRN_LOOSE_MAP:
        guess->seen |= depth < MAX_DEPTH ? SAW_MAP : SAW_IRREGULAR;
        return add_map(arena, guess, value, depth);
    default:
        guess->seen |= SAW_NULL;
        return true;
    }
}

bool cairn_guess_add(cairn_arena *arena, cairn_guess *guess, const cairn_loose *value) {
    return add(arena, guess, value, 0);
}

bool cairn_guess_has_values(const cairn_guess *guess) {
    return guess->seen & SAW_KINDS;
}

void cairn_guess_sort(cairn_guess *guess) {
    cairn_guess *rest = guess->first_member;
    guess->first_member = NULL;
    while (rest) {
        cairn_guess *member = rest;
        cairn_guess **place = &guess->first_member;
        rest = member->next;
        while (*place && strcmp((*place)->name, member->name) < 0) {
            place = &(*place)->next;
        }
        member->next = *place;
        *place = member;
        cairn_guess_sort(member);
    }
    if (guess->element) {
        cairn_guess_sort(guess->element);
    }
}

void cairn_guess_prefer_floats(cairn_guess *guess) {
    if (guess->seen & (SAW_INTEGER | SAW_REAL) && !(guess->seen & (SAW_PAST_F64 | SAW_WORDS))) {
        guess->seen = (guess->seen & ~(unsigned)SAW_TEXT) | SAW_REAL;
    }
    for (cairn_guess *member = guess->first_member; member; member = member->next) {
        cairn_guess_prefer_floats(member);
    }
    if (guess->element) {
        cairn_guess_prefer_floats(guess->element);
    }
}

static bool is_uniform(const cairn_guess *guess) {
    for (const cairn_guess *member = guess->first_member; member; member = member->next) {
        if (member->uses != guess->count) {
            return false;
        }
    }
    return true;
}

/* Only a whole component may lack a member: there, a missing column is the same as an empty one. */
static cairn_kind kind_of(const cairn_guess *guess, bool is_outermost) {
    switch (guess->seen & SAW_KINDS) {
    case SAW_BOOL:
        return CAIRN_KIND_BOOL;
    case SAW_INTEGER:
        if (guess->seen & SAW_PAST_I64) {
            return guess->seen & SAW_NEGATIVE ? CAIRN_KIND_ANY : CAIRN_KIND_U64;
        }
        return CAIRN_KIND_I64;
    case SAW_REAL:
    case SAW_REAL | SAW_INTEGER:
        return guess->seen & SAW_PAST_F64 ? CAIRN_KIND_ANY : CAIRN_KIND_F64;
    case SAW_TEXT:
        return CAIRN_KIND_STRING;
    case SAW_LIST:
        return CAIRN_KIND_VECTOR;
    case SAW_MAP:
        return guess->first_member && (is_outermost || is_uniform(guess)) ? CAIRN_KIND_STRUCT
                                                                          : CAIRN_KIND_ANY;
    default:
        return CAIRN_KIND_ANY;
    }
}

static cairn_layout *new_layout(cairn_arena *arena, cairn_kind kind) {
    cairn_layout *layout = cairn_arena_allocate(arena, 1, sizeof *layout);
    if (layout) {
        *layout = (cairn_layout){CAIRN_LAYOUT_SIZES, .kind = kind};
    }
    return layout;
}

static cairn_layout *build(cairn_arena *arena, const cairn_guess *guess, bool is_outermost,
                           bool may_lack);

static bool build_members(cairn_arena *arena, const cairn_guess *guess, cairn_layout *layout) {
    for (const cairn_guess *member = guess->first_member; member; member = member->next) {
        layout->member_count++;
    }
    cairn_member *next = cairn_arena_allocate(arena, layout->member_count, sizeof *next);
    layout->members = next;
    for (const cairn_guess *member = guess->first_member; next && member; member = member->next) {
        next->name = member->name;
        next->layout = build(arena, member, false, member->uses != guess->count);
        next = next->layout ? next + 1 : NULL;
    }
    return next != NULL;
}

static cairn_layout *build(cairn_arena *arena, const cairn_guess *guess, bool is_outermost,
                           bool may_lack) {
    cairn_kind kind = kind_of(guess, is_outermost);
    cairn_layout *layout = new_layout(arena, kind);
    if (!layout || (kind == CAIRN_KIND_STRUCT && !build_members(arena, guess, layout))) {
        return NULL;
    }
    if (kind == CAIRN_KIND_VECTOR) {
        layout->element = build(arena, guess->element, false, false);
        if (!layout->element) {
            return NULL;
        }
    }
    bool holds_null = kind == CAIRN_KIND_STRING || kind == CAIRN_KIND_ANY;
    if (holds_null || !(may_lack || guess->seen & SAW_NULL)) {
        return layout;
    }
    cairn_layout *option = new_layout(arena, CAIRN_KIND_OPTION);
    if (option) {
        option->element = layout;
    }
    return option;
}

cairn_layout *cairn_guess_layout(cairn_arena *arena, const cairn_guess *guess) {
    return build(arena, guess, true, false);
}

void cairn_guess_describe(const cairn_layout *layout, cairn_buffer *text) {
    cairn_buffer_append_text(text, layout->member_count ? "{" : cairn_kind_name(layout->kind));
    for (size_t i = 0; i < layout->member_count; i++) {
        cairn_buffer_append_text(text, layout->members[i].name);
        cairn_buffer_append_text(text, ": ");
        cairn_guess_describe(layout->members[i].layout, text);
        cairn_buffer_append_text(text, i + 1 < layout->member_count ? ", " : "}");
    }
    if (layout->element) {
        cairn_buffer_append_text(text, " of ");
        cairn_guess_describe(layout->element, text);
    }
}
