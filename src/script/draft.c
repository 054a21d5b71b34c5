/* Types that a script is still describing. */
#include "script/draft.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "host/access.h"
#include "schema/layout.h"
#include "script/code.h"
#include "script/operand.h"

/* ---- Gathering ---- */

static cairn_draft *find_draft(const cairn_run *run, cairn_entity type) {
    cairn_index_search search = cairn_index_find(&run->drafts_by_type, cairn_hash_integer(type));
    for (uint32_t item; cairn_index_next(&run->drafts_by_type, &search, &item);) {
        if (run->drafts.items[item]->type == type) {
            return run->drafts.items[item];
        }
    }
    return NULL;
}

cairn_status cairn_draft_field(cairn_run *run, cairn_draft *draft, cairn_entity child,
                               cairn_drafted_field **field) {
    uint32_t hash = cairn_hash_integer(child);
    cairn_index_search search = cairn_index_find(&draft->fields_by_entity, hash);
    for (uint32_t item; cairn_index_next(&draft->fields_by_entity, &search, &item);) {
        if (item < draft->fields.count && draft->fields.items[item].entity == child) {
            *field = &draft->fields.items[item];
            return CAIRN_OK;
        }
    }
    if (!cairn_entity_name(run->world, child)) {
        return CAIRN_RUN_FAIL(run, "a member or constant needs a name");
    }
    uint32_t item = (uint32_t)draft->fields.count;
    CAIRN_TRY(CAIRN_RUN_PUSH(run, &draft->fields,
                             (cairn_drafted_field){.entity = child, .offset = draft->offset}));
    *field = &draft->fields.items[item];
    return cairn_index_add(run->allocator, &draft->fields_by_entity, hash, item)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(run->error);
}

cairn_status cairn_draft_adopt(cairn_run *run, cairn_draft *draft, const cairn_layout *layout) {
    for (size_t i = 0; i < layout->member_count + layout->constant_count; i++) {
        const char *name = layout->members ? layout->members[i].name : layout->constants[i].name;
        cairn_entity child = 0;
        cairn_drafted_field *field = NULL;
        CAIRN_TRY_WORLD(
            run, cairn_entity_ensure_child(run->world, draft->type, cairn_text(name), &child));
        CAIRN_TRY(cairn_draft_field(run, draft, child, &field));
        if (layout->members) {
            field->member = layout->members[i];
        } else {
            field->value = layout->constants[i].value;
            field->has_value = true;
        }
    }
    return CAIRN_OK;
}

static cairn_status new_draft(cairn_run *run, const cairn_draft *start, cairn_draft **draft) {
    *draft = cairn_arena_allocate(&run->arena, 1, sizeof **draft);
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers. */
    if (!*draft || !CAIRN_PUSH(run->allocator, &run->drafts, *draft) ||
        !cairn_index_add(run->allocator, &run->drafts_by_type, cairn_hash_integer(start->type),
                         (uint32_t)run->drafts.count - 1)) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    **draft = *start;
    const cairn_layout *layout = cairn_type_layout(run->world, start->type);
    if (!layout) {
        return CAIRN_OK;
    }
    (*draft)->kind = layout->kind;
    (*draft)->base = layout->base;
    return cairn_draft_adopt(run, *draft, layout);
}

cairn_status cairn_draft_open(cairn_run *run, cairn_entity type, cairn_kind kind, uint32_t offset,
                              cairn_draft **draft) {
    if (type == run->words[CAIRN_WORD_DEFAULT_CHILD] ||
        type == run->words[CAIRN_WORD_DESCRIPTION]) {
        return CAIRN_RUN_FAIL(run, "'%s' is part of the language, and cannot change",
                              cairn_run_name_of(run, type));
    }
    *draft = find_draft(run, type);
    if (!*draft) {
        CAIRN_TRY(
            new_draft(run, &(cairn_draft){.type = type, .kind = kind, .offset = offset}, draft));
    }
    cairn_kind has = (*draft)->kind;
    if (!kind && has != CAIRN_KIND_ENUM && has != CAIRN_KIND_BITMASK) {
        return CAIRN_RUN_FAIL(run, "a constant must be inside an enum or a bitmask");
    }
    if (kind && has != kind) {
        return CAIRN_RUN_FAIL(run, "'%s' is already a type of the kind %s",
                              cairn_run_name_of(run, type), cairn_kind_name(has));
    }
    run->undeclared_count += !(*draft)->is_undeclared;
    (*draft)->is_undeclared = true;
    (*draft)->offset = offset;
    return CAIRN_OK;
}

/* ---- Declaring ---- */

static cairn_status declare(cairn_run *run, cairn_draft *draft, unsigned depth);

static cairn_status nested_layout(cairn_run *run, cairn_entity type, unsigned depth,
                                  const cairn_layout **layout) {
    cairn_draft *draft = run->undeclared_count ? find_draft(run, type) : NULL;
    if (draft && draft->is_being_declared) {
        return CAIRN_RUN_FAIL(run, "the type '%s' contains itself", cairn_run_name_of(run, type));
    }
    if (draft && draft->is_undeclared) {
        CAIRN_TRY_AT(run, draft->offset, declare(run, draft, depth + 1));
    }
    *layout = cairn_type_layout(run->world, type);
    return *layout ? CAIRN_OK
                   : CAIRN_RUN_FAIL(run, "'%s' is not a type", cairn_run_name_of(run, type));
}

static cairn_status spell_unit(cairn_run *run, cairn_entity unit, const char **text) {
    cairn_buffer path = {.allocator = *run->allocator};
    cairn_status status = cairn_path_write(run->host, unit, &path, run->error);
    if (status == CAIRN_OK) {
        *text = cairn_arena_copy(&run->arena, cairn_buffer_bytes(&path));
        status = *text ? CAIRN_OK : CAIRN_FAIL_MEMORY(run->error);
    }
    cairn_buffer_free(&path);
    return status;
}

static cairn_status build_member(cairn_run *run, const cairn_drafted_field *field, unsigned depth,
                                 cairn_member *member) {
    const cairn_member_spec *spec = &field->spec;
    *member = field->member;
    member->name = cairn_entity_name(run->world, field->entity);
    member->offset = 0;
    if (member->layout) {
        return CAIRN_OK;
    }
    if (!spec->type && !find_draft(run, field->entity) &&
        !cairn_type_layout(run->world, field->entity)) {
        return CAIRN_RUN_FAIL(run, "the member '%s' has no type", member->name);
    }
    if (spec->count < 0) {
        return CAIRN_RUN_FAIL(run, "the member '%s' has a negative count", member->name);
    }
    CAIRN_TRY(nested_layout(run, spec->type ? spec->type : field->entity, depth, &member->layout));
    member->kind = member->layout->kind;
    member->count = (uint32_t)spec->count;
    bool has_range = spec->range.min < spec->range.max || spec->range.max < spec->range.min;
    member->min = (cairn_bound){spec->range.min, 0, has_range ? CAIRN_KIND_F64 : CAIRN_KIND_NONE};
    member->max = (cairn_bound){spec->range.max, 0, member->min.kind};
    member->unit = NULL;
    return spec->unit ? spell_unit(run, spec->unit, &member->unit) : CAIRN_OK;
}

static cairn_status build_members(cairn_run *run, const cairn_draft *draft, unsigned depth,
                                  cairn_member *members) {
    for (size_t i = 0; i < draft->fields.count; i++) {
        const cairn_drafted_field *field = &draft->fields.items[i];
        CAIRN_TRY_AT(run, field->offset, build_member(run, field, depth, &members[i]));
    }
    return CAIRN_OK;
}

/* As in Flecs, a constant without a value gets one more than the greatest so far, or, in a bitmask,
 * the bit of its position. */
static cairn_status build_constants(cairn_run *run, const cairn_draft *draft,
                                    cairn_constant *constants) {
    bool is_bitmask = draft->kind == CAIRN_KIND_BITMASK;
    bool is_signed = draft->base ? cairn_kind_is_signed(draft->base) : !is_bitmask;
    uint64_t next = 0;
    for (size_t i = 0; i < draft->fields.count; i++) {
        const cairn_drafted_field *field = &draft->fields.items[i];
        if (is_bitmask && !field->has_value && i >= 64) {
            return CAIRN_RUN_FAIL(run, "the bitmask has more constants than bits");
        }
        uint64_t value = (uint64_t)field->value;
        if (!field->has_value) {
            value = is_bitmask ? (uint64_t)1 << i : next;
        }
        if (value >= next && (!is_signed || value <= INT64_MAX)) {
            next = value + 1;
        }
        constants[i] =
            (cairn_constant){cairn_entity_name(run->world, field->entity), (int64_t)value};
    }
    return CAIRN_OK;
}

/* As the world nests a type's layout: a built-in primitive is anonymous there. */
static cairn_status keep_nested(void *context, const cairn_layout *nested,
                                const cairn_layout **normal, cairn_error *error) {
    (void)error;
    cairn_run *run = context;
    cairn_entity type = 0;
    CAIRN_TRY(cairn_type_of_layout(run, nested, &type));
    bool is_primitive = nested->kind <= CAIRN_KIND_ANY &&
                        cairn_host_describe(run->host, type).origin == CAIRN_ORIGIN_BUILT_IN;
    *normal = is_primitive ? cairn_layout_of_kind(nested->kind) : nested;
    return CAIRN_OK;
}

/* The world looks after the values that it holds, but does not know of the script's. */
static cairn_status check_unused(cairn_run *run, cairn_entity type, const cairn_layout *layout) {
    const cairn_layout *old = cairn_type_layout(run->world, type);
    for (size_t i = 0; old && i < run->temporaries.count; i++) {
        if (!cairn_id_equal(&run->temporaries.items[i].layout->id, &old->id)) {
            continue;
        }
        cairn_layout normal;
        CAIRN_TRY(
            cairn_layout_normalize(&run->arena, layout, keep_nested, run, &normal, run->error));
        return cairn_layout_same_shape(old, &normal)
                   ? CAIRN_OK
                   : CAIRN_RUN_FAIL(run, "the type '%s' cannot change while a variable has it",
                                    cairn_run_name_of(run, type));
    }
    return CAIRN_OK;
}

/* `fields` has room for the members or the constants. */
static cairn_status build_and_declare(cairn_run *run, const cairn_draft *draft, unsigned depth,
                                      void *fields) {
    cairn_layout layout = {CAIRN_LAYOUT_SIZES, .kind = draft->kind, .base = draft->base,
                           .count = draft->count};
    if (draft->kind == CAIRN_KIND_STRUCT) {
        layout.members = fields;
        layout.member_count = draft->fields.count;
        CAIRN_TRY(build_members(run, draft, depth, fields));
    } else if (draft->fields.count) {
        layout.constants = fields;
        layout.constant_count = draft->fields.count;
        CAIRN_TRY(build_constants(run, draft, fields));
    }
    if (draft->key) {
        CAIRN_TRY(nested_layout(run, draft->key, depth, &layout.key));
    }
    if (draft->element) {
        CAIRN_TRY(nested_layout(run, draft->element, depth, &layout.element));
    }
    CAIRN_TRY(check_unused(run, draft->type, &layout));
    CAIRN_TRY_WORLD(run, cairn_type_declare(run->world, draft->type, &layout));
    return CAIRN_OK;
}

static cairn_status declare(cairn_run *run, cairn_draft *draft, unsigned depth) {
    if (depth > CAIRN_MAX_LAYOUT_DEPTH) {
        return CAIRN_FAIL(run->error, CAIRN_ERROR_LIMIT, "types are nested more than %d deep",
                          CAIRN_MAX_LAYOUT_DEPTH);
    }
    /* As in Flecs, a struct without members is a tag that is marked as a component. */
    cairn_entity mark = run->words[CAIRN_WORD_COMPONENT];
    cairn_status status = CAIRN_OK;
    if (draft->kind == CAIRN_KIND_STRUCT && !draft->fields.count && !draft->is_template) {
        CAIRN_TRY_WORLD(run, cairn_add(run->world, draft->type, mark));
    } else {
        CAIRN_TRY_WORLD(run, cairn_remove(run->world, draft->type, mark));
        void *fields = cairn_allocate(run->allocator, draft->fields.count, sizeof(cairn_member));
        draft->is_being_declared = true;
        status =
            fields ? build_and_declare(run, draft, depth, fields) : CAIRN_FAIL_MEMORY(run->error);
        draft->is_being_declared = false;
        cairn_deallocate(run->allocator, fields);
    }
    run->code->epoch++;
    draft->is_undeclared = false;
    run->undeclared_count--;
    return status;
}

cairn_status cairn_draft_declare(cairn_run *run, cairn_entity entity) {
    cairn_draft *draft = run->undeclared_count ? find_draft(run, entity) : NULL;
    if (draft && draft->is_undeclared) {
        CAIRN_TRY_AT(run, draft->offset, declare(run, draft, 0));
    }
    return CAIRN_OK;
}

cairn_status cairn_draft_layout(cairn_run *run, cairn_entity type, const cairn_layout **layout) {
    return nested_layout(run, type, 0, layout);
}

cairn_status cairn_drafts_declare(cairn_run *run) {
    for (size_t i = 0; run->undeclared_count && i < run->drafts.count; i++) {
        CAIRN_TRY(cairn_draft_declare(run, run->drafts.items[i]->type));
    }
    return CAIRN_OK;
}

void cairn_drafts_free(cairn_run *run) {
    for (size_t i = 0; i < run->drafts.count; i++) {
        cairn_deallocate(run->allocator, run->drafts.items[i]->fields.items);
        cairn_index_free(run->allocator, &run->drafts.items[i]->fields_by_entity);
    }
    cairn_deallocate(run->allocator, (void *)run->drafts.items);
    cairn_index_free(run->allocator, &run->drafts_by_type);
}
