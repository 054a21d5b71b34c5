/* The parameters of a request, from its URL and its body. */
#include "inspector/parameters.h"

#include "base/number.h"
#include "base/suggest.h"
#include "inspector/body.h"
#include "ipld/cbor.h"
#include "schema/scalar.h"

typedef enum kind {
    TEXT,
    TEXTS,
    NUMBER,
    FLAG,
    VALUE
} kind;

typedef struct field {
    const char *name;
    kind kind;
    size_t offset;
} field;

#define FIELD(name, kind)                                                                          \
    { #name, (kind), offsetof(cairn_parameters, name) }

static const field fields[] = {
    FIELD(entity, TEXT),   FIELD(parent, TEXT),  FIELD(name, TEXT),      FIELD(component, TEXT),
    FIELD(target, TEXT),   FIELD(member, TEXT),  FIELD(preset, TEXT),    FIELD(search, TEXT),
    FIELD(terms, TEXT),    FIELD(locate, TEXT),  FIELD(version, TEXT),   FIELD(before, TEXT),
    FIELD(after, TEXT),    FIELD(base, TEXT),    FIELD(ours, TEXT),      FIELD(theirs, TEXT),
    FIELD(cid, TEXT),      FIELD(mode, TEXT),    FIELD(take, TEXT),      FIELD(file, TEXT),
    FIELD(message, TEXT),  FIELD(open, TEXTS),   FIELD(texts, TEXTS),    FIELD(steps, TEXTS),
    FIELD(offset, NUMBER), FIELD(limit, NUMBER), FIELD(gesture, NUMBER), FIELD(index, NUMBER),
    FIELD(all, FLAG),      FIELD(discard, FLAG), FIELD(overwrite, FLAG), FIELD(at, VALUE),
    FIELD(value, VALUE)};

typedef struct reader {
    const char *taken;
    cairn_arena *arena;
    cairn_parameters *parameters;
    bool is_given[CAIRN_COUNT(fields)];
    cairn_error *error;
} reader;

/* What follows the name in the route's list, or zero if it is not there. */
static char ending_of(const reader *self, const char *name) {
    size_t size = strlen(name);
    for (const char *at = self->taken; *at; at = strchr(at, ' ') + 1) {
        if (strncmp(at, name, size) == 0 && (at[size] == ' ' || at[size] == '!')) {
            return at[size];
        }
    }
    return 0;
}

static cairn_status find_field(const reader *self, cairn_bytes name, const field **found) {
    cairn_suggestion suggestion = {.typed = name};
    for (*found = fields; *found < fields + CAIRN_COUNT(fields); ++*found) {
        if (ending_of(self, (*found)->name)) {
            if (cairn_bytes_equal(name, cairn_text((*found)->name))) {
                return CAIRN_OK;
            }
            cairn_suggestion_offer(&suggestion, (*found)->name);
        }
    }
    cairn_error_set(self->error, CAIRN_ERROR_ARGUMENT, "unknown parameter '%.*s'",
                    CAIRN_QUOTE(name));
    cairn_suggestion_add_to(&suggestion, self->error);
    return CAIRN_ERROR_ARGUMENT;
}

static const char *read_text(const reader *self, cairn_cursor *in) {
    cairn_bytes text = cairn_cbor_read_text(in);
    const char *copy = cairn_arena_copy(self->arena, text);
    if (!copy) {
        cairn_cursor_fail(in, CAIRN_ERROR_MEMORY, "out of memory");
    } else if (strlen(copy) != text.size) {
        cairn_cursor_fail(in, CAIRN_ERROR_ARGUMENT, "it cannot hold a NUL");
    }
    return copy;
}

static cairn_text_list read_texts(const reader *self, cairn_cursor *in) {
    size_t count = cairn_cbor_read_list(in);
    const char **items = (const char **)cairn_arena_allocate(self->arena, count + 1, sizeof *items);
    if (!items) {
        cairn_cursor_fail(in, CAIRN_ERROR_MEMORY, "out of memory");
    }
    for (size_t i = 0; items && i < count && in->status == CAIRN_OK; i++) {
        items[i] = read_text(self, in);
    }
    return (cairn_text_list){items, count};
}

static bool read_flag(cairn_cursor *in) {
    bool is_true = cairn_cbor_accept_byte(in, CAIRN_CBOR_TRUE);
    if (!is_true && !cairn_cbor_accept_byte(in, CAIRN_CBOR_FALSE)) {
        cairn_cursor_fail(in, CAIRN_ERROR_ARGUMENT, "expected true or false");
    }
    return is_true;
}

static cairn_bytes read_whole(const reader *self, cairn_cursor *in) {
    cairn_bytes value = cairn_cbor_read_value(in);
    value.data = (const uint8_t *)cairn_arena_copy(self->arena, value);
    if (!value.data) {
        cairn_cursor_fail(in, CAIRN_ERROR_MEMORY, "out of memory");
    }
    return value;
}

static cairn_status store(reader *self, const field *wanted, cairn_cursor *in) {
    void *place = (char *)self->parameters + wanted->offset;
    if (wanted->kind != VALUE && cairn_cbor_accept_byte(in, CAIRN_CBOR_NULL)) {
        return CAIRN_OK;
    }
    self->is_given[wanted - fields] = true;
    switch (wanted->kind) {
    case TEXT:
        *(const char **)place = read_text(self, in);
        break;
    case TEXTS:
        *(cairn_text_list *)place = read_texts(self, in);
        break;
    case NUMBER:
        *(uint64_t *)place = cairn_cbor_read_unsigned(in);
        break;
    case FLAG:
        *(bool *)place = read_flag(in);
        break;
    case VALUE:
        *(cairn_bytes *)place = read_whole(self, in);
        break;
    }
    if (in->status != CAIRN_OK) {
        cairn_error_prefix(self->error, "the parameter '%s': ", wanted->name);
    }
    return in->status;
}

static cairn_status read_body(reader *self, cairn_bytes body, cairn_buffer *cbor) {
    if (body.size > CAIRN_MAX_INSPECTOR_BODY_SIZE) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_LIMIT, "the body is past the limit of %u MiB",
                          CAIRN_MAX_INSPECTOR_BODY_SIZE >> 20);
    }
    CAIRN_TRY(cairn_body_read(body, cbor, self->error));
    cairn_cursor in = cairn_cursor_over(cairn_buffer_bytes(cbor), self->error);
    if (!cairn_cbor_next_is(&in, CAIRN_CBOR_MAP)) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT, "the body must be a JSON object");
    }
    for (size_t left = cairn_cbor_read_map(&in); left; left--) {
        const field *wanted = NULL;
        CAIRN_TRY(find_field(self, cairn_cbor_read_text(&in), &wanted));
        CAIRN_TRY(store(self, wanted, &in));
    }
    return CAIRN_OK;
}

/* ---- The URL ---- */

/* Undoes the escapes in place. A percent sign that starts none stands for itself. */
static cairn_bytes unescape(char *text, size_t size) {
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        int high = text[i] == '%' && i + 2 < size ? cairn_hex_value(text[i + 1]) : -1;
        int low = high < 0 ? -1 : cairn_hex_value(text[i + 2]);
        int plain = text[i] == '+' ? ' ' : text[i];
        text[kept++] = (char)(low < 0 ? plain : high << 4 | low);
        i += low < 0 ? 0 : 2;
    }
    return cairn_bytes_at(text, kept);
}

static void write_split(cairn_bytes text, cairn_buffer *cbor) {
    size_t count = text.size != 0;
    for (size_t i = 0; i < text.size; i++) {
        count += text.data[i] == ',';
    }
    cairn_cbor_write_head(cbor, CAIRN_CBOR_LIST, count);
    for (size_t start = 0, end = 0; count; count--, start = ++end) {
        while (end < text.size && text.data[end] != ',') {
            end++;
        }
        cairn_cbor_write_text(cbor, cairn_bytes_at(text.data + start, end - start));
    }
}

/* A flag alone is true. What is no JSON is taken as text, and so refused by the name of its kind.
 */
static cairn_status read_pair(reader *self, char *pair, size_t size, cairn_buffer *cbor) {
    char *equals = memchr(pair, '=', size);
    size_t name_size = equals ? (size_t)(equals - pair) : size;
    cairn_bytes text = equals ? unescape(equals + 1, size - name_size - 1) : cairn_text("true");
    cairn_bytes name = unescape(pair, name_size);
    const field *wanted = NULL;
    if (cairn_bytes_equal(name, cairn_text("token"))) {
        return CAIRN_OK;
    }
    CAIRN_TRY(find_field(self, name, &wanted));
    cairn_buffer_roll_back(cbor, 0);
    if (wanted->kind == TEXTS) {
        write_split(text, cbor);
    } else if (wanted->kind == TEXT || cairn_body_read(text, cbor, NULL) != CAIRN_OK) {
        cairn_buffer_roll_back(cbor, 0);
        cairn_cbor_write_text(cbor, text);
    }
    CAIRN_TRY(cairn_buffer_status(cbor, self->error));
    cairn_cursor in = cairn_cursor_over(cairn_buffer_bytes(cbor), self->error);
    return store(self, wanted, &in);
}

static cairn_status read_query(reader *self, const char *query, cairn_buffer *cbor) {
    char *at = cairn_arena_copy(self->arena, cairn_text(query));
    if (!at) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (at += strspn(at, "&"); *at; at += strspn(at, "&")) {
        size_t size = strcspn(at, "&");
        CAIRN_TRY(read_pair(self, at, size, cbor));
        at += size;
    }
    return CAIRN_OK;
}

cairn_status cairn_parameters_read(const cairn_inspector_request *request, const char *taken,
                                   cairn_arena *arena, cairn_parameters *parameters,
                                   cairn_error *error) {
    reader self = {.taken = taken, .arena = arena, .parameters = parameters, .error = error};
    cairn_buffer cbor = {.allocator = arena->allocator};
    cairn_status status = request->body.size ? read_body(&self, request->body, &cbor) : CAIRN_OK;
    status = status == CAIRN_OK ? read_query(&self, request->query, &cbor) : status;
    cairn_buffer_free(&cbor);
    for (size_t i = 0; status == CAIRN_OK && i < CAIRN_COUNT(fields); i++) {
        if (!self.is_given[i] && ending_of(&self, fields[i].name) == '!') {
            return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the parameter '%s' is missing",
                              fields[i].name);
        }
    }
    return status;
}
