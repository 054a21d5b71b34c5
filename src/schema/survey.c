/* A first look at a caller's layout, which allocates nothing and trusts no count in it. */
#include "schema/survey.h"

#include "base/bytes.h"
#include "base/descriptor.h"
#include "base/error.h"
#include "base/utf8.h"
#include "schema/kind.h"

typedef struct survey {
    const cairn_layout *enclosing[CAIRN_MAX_LAYOUT_DEPTH];
    size_t parts;
    size_t text;
    cairn_error *error;
} survey;

cairn_status cairn_layout_read_desc(const cairn_layout *given, cairn_layout *local,
                                    cairn_error *error) {
    CAIRN_TRY(CAIRN_READ_DESC(given, local, error));
    if (!local->member_size) {
        local->member_size = sizeof(cairn_member);
    }
    if (local->member_size < sizeof(cairn_member) || local->member_size > CAIRN_MAX_NAME_SIZE) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "member_size is %zu; start the layout with CAIRN_LAYOUT_SIZES",
                          local->member_size);
    }
    if ((local->member_count && !local->members) || (local->constant_count && !local->constants)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "members or constants are counted, but NULL");
    }
    return CAIRN_OK;
}

cairn_status cairn_member_read_desc(const cairn_layout *local, size_t index, cairn_member *member,
                                    cairn_error *error) {
    const uint8_t *given = (const uint8_t *)local->members + index * local->member_size;
    memcpy(member, given, sizeof *member);
    for (size_t i = sizeof *member; i < local->member_size; i++) {
        if (given[i]) {
            return CAIRN_FAIL(error, CAIRN_ERROR_VERSION,
                              "member %zu sets a field of a later release", index);
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_layout_count_parts(size_t *parts, size_t count, cairn_error *error) {
    if (count > CAIRN_MAX_LAYOUT_PARTS - *parts) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT,
                          "the layout has more than %d members, constants, elements and keys, "
                          "nested ones counted",
                          CAIRN_MAX_LAYOUT_PARTS);
    }
    *parts += count;
    return CAIRN_OK;
}

cairn_status cairn_layout_refuse_depth(cairn_error *error) {
    return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "layouts are nested more than %d deep",
                      CAIRN_MAX_LAYOUT_DEPTH);
}

static cairn_status count_text(survey *self, size_t size) {
    if (size > CAIRN_MAX_LAYOUT_TEXT - self->text) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_LIMIT,
                          "the layout has more than %u MiB of names, units and defaults, nested "
                          "ones counted",
                          CAIRN_MAX_LAYOUT_TEXT >> 20);
    }
    self->text += size;
    return CAIRN_OK;
}

static cairn_status survey_name(survey *self, const char *name, const char *owner, size_t index) {
    cairn_bytes text = cairn_text(name);
    cairn_status status = cairn_name_check(text, CAIRN_ERROR_LAYOUT, self->error);
    if (status != CAIRN_OK) {
        cairn_error_prefix(self->error, "%s %zu: ", owner, index);
        return status;
    }
    return count_text(self, text.size);
}

/* For a name that may be NULL or empty. */
static cairn_status survey_label(survey *self, const char *label, const char *what) {
    cairn_bytes text = cairn_text(label);
    cairn_status status =
        text.size ? cairn_name_check(text, CAIRN_ERROR_LAYOUT, self->error) : CAIRN_OK;
    if (status != CAIRN_OK) {
        cairn_error_prefix(self->error, "the %s: ", what);
        return status;
    }
    return count_text(self, text.size);
}

static cairn_status enter(survey *self, const cairn_layout *given, size_t depth) {
    for (size_t i = 0; i < depth; i++) {
        if (self->enclosing[i] == given) {
            return CAIRN_FAIL(self->error, CAIRN_ERROR_LAYOUT, "the layout contains itself");
        }
    }
    if (depth == CAIRN_MAX_LAYOUT_DEPTH) {
        return cairn_layout_refuse_depth(self->error);
    }
    self->enclosing[depth] = given;
    return CAIRN_OK;
}

static cairn_status survey_layout(survey *self, const cairn_layout *given, size_t depth);

static cairn_status survey_member(survey *self, const cairn_member *member, size_t depth) {
    CAIRN_TRY(survey_label(self, member->unit, "unit"));
    CAIRN_TRY(survey_label(self, member->catalogue, "catalogue"));
    CAIRN_TRY(survey_label(self, member->validator.name, "validator"));
    if (member->count) {
        CAIRN_TRY(cairn_layout_count_parts(&self->parts, 1, self->error));
        if (depth == CAIRN_MAX_LAYOUT_DEPTH) {
            return cairn_layout_refuse_depth(self->error);
        }
        self->enclosing[depth++] = NULL;
    }
    return survey_layout(self, member->layout, depth);
}

static cairn_status survey_members(survey *self, const cairn_layout *layout, size_t depth) {
    CAIRN_TRY(cairn_layout_count_parts(&self->parts, layout->member_count, self->error));
    for (size_t i = 0; i < layout->member_count; i++) {
        cairn_member member;
        CAIRN_TRY(cairn_member_read_desc(layout, i, &member, self->error));
        CAIRN_TRY(survey_name(self, member.name, "member", i));
        cairn_status status = survey_member(self, &member, depth);
        if (status != CAIRN_OK) {
            cairn_error_in_member(self->error, member.name);
            return status;
        }
    }
    return CAIRN_OK;
}

/* `depth` counts the layouts around this one. */
static cairn_status survey_layout(survey *self, const cairn_layout *given, size_t depth) {
    if (!given) {
        return CAIRN_OK;
    }
    cairn_layout layout;
    CAIRN_TRY(cairn_layout_read_desc(given, &layout, self->error));
    CAIRN_TRY(survey_label(self, layout.validator.name, "validator"));
    CAIRN_TRY(count_text(self, layout.saved_default.size));
    if (cairn_kind_is_primitive(layout.kind)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(enter(self, given, depth));
    size_t inner = (size_t)(layout.key != NULL) + (layout.element != NULL);
    CAIRN_TRY(cairn_layout_count_parts(&self->parts, inner, self->error));
    CAIRN_TRY(cairn_layout_count_parts(&self->parts, layout.constant_count, self->error));
    for (size_t i = 0; i < layout.constant_count; i++) {
        CAIRN_TRY(survey_name(self, layout.constants[i].name, "constant", i));
    }
    CAIRN_TRY(survey_members(self, &layout, depth + 1));
    CAIRN_TRY(survey_layout(self, layout.key, depth + 1));
    return survey_layout(self, layout.element, depth + 1);
}

cairn_status cairn_layout_survey(const cairn_layout *given, cairn_error *error) {
    survey self = {.error = error};
    return survey_layout(&self, given, 0);
}
