/* The text of a cairn_error. */
#include "base/error.h"

#include "base/bytes.h"
#include "base/number.h"
#include "base/utf8.h"

#include <stdarg.h>

#define ELLIPSIS "..."
#define ELLIPSIS_SIZE (sizeof ELLIPSIS - 1)

/* One line of UTF-8 in a field of fixed size, terminated after every step. */
typedef struct writer {
    char *text;
    size_t capacity;
    size_t size;
    bool cut;
} writer;

static writer writer_start(char *text, size_t capacity) {
    text[0] = '\0';
    return (writer){.text = text, .capacity = capacity};
}

static void cut_short(writer *out) {
    size_t room = out->capacity - 1;
    size_t dots = room < ELLIPSIS_SIZE ? room : ELLIPSIS_SIZE;
    size_t kept = out->size < room - dots ? out->size : room - dots;
    kept = cairn_utf8_valid_size(cairn_bytes_at(out->text, kept));
    memcpy(out->text + kept, ELLIPSIS, dots);
    out->text[kept + dots] = '\0';
    out->cut = true;
}

static void put_whole(writer *out, const void *data, size_t size) {
    if (out->cut) {
        return;
    }
    if (size >= out->capacity - out->size) {
        cut_short(out);
        return;
    }
    memcpy(out->text + out->size, data, size);
    out->size += size;
    out->text[out->size] = '\0';
}

/* Errors quote bad input. A byte of it that is a control character or not UTF-8 appears as \xNN,
 * so that the result is safe to print. */
static void put(writer *out, cairn_bytes text) {
    for (size_t at = 0; at < text.size && !out->cut;) {
        uint8_t byte = text.data[at];
        size_t size = cairn_utf8_character_size(cairn_bytes_at(text.data + at, text.size - at));
        if (size == 0 || byte < ' ' || byte == 0x7f) {
            char escape[] = {'\\', 'x', cairn_hex_digit(byte >> 4), cairn_hex_digit(byte & 15U)};
            put_whole(out, escape, sizeof escape);
            at++;
        } else {
            put_whole(out, text.data + at, size);
            at += size;
        }
    }
}

static void put_text(writer *out, const char *text) {
    put(out, cairn_text(text));
}

static void put_decimal(writer *out, uint64_t value) {
    char digits[CAIRN_NUMBER_TEXT_SIZE];
    put_whole(out, digits, cairn_unsigned_format(value, digits));
}

static void put_hexadecimal(writer *out, uint64_t value) {
    char digits[16];
    size_t first = sizeof digits;
    do {
        digits[--first] = cairn_hex_digit(value & 15U);
        value >>= 4;
    } while (value);
    put_whole(out, digits + first, sizeof digits - first);
}

/* As in printf, the text ends at `limit` bytes or at a terminator, whichever is first. */
static void put_limited(writer *out, int limit, const char *text) {
    size_t most = limit < 0 || (size_t)limit > out->capacity ? out->capacity : (size_t)limit;
    size_t size = 0;
    while (text && size < most && text[size]) {
        size++;
    }
    put(out, cairn_bytes_at(text, size));
}

static void put_signed(writer *out, int64_t value) {
    char digits[CAIRN_NUMBER_TEXT_SIZE];
    put_whole(out, digits, cairn_signed_format(value, digits));
}

/* NOLINTBEGIN(bugprone-branch-clone): the branches differ in the type that they give va_arg. */
static int64_t take_signed(char size, va_list *arguments) {
    switch (size) {
    case 'l':
        return va_arg(*arguments, long long);
    case 'z':
        return va_arg(*arguments, ptrdiff_t);
    default:
        return va_arg(*arguments, int);
    }
}

static uint64_t take_unsigned(char size, va_list *arguments) {
    switch (size) {
    case 'l':
        return va_arg(*arguments, unsigned long long);
    case 'z':
        return va_arg(*arguments, size_t);
    default:
        return va_arg(*arguments, unsigned int);
    }
}
/* NOLINTEND(bugprone-branch-clone) */

/* Writes the conversion that follows a '%'. Returns its end, or NULL for an unknown one. */
static const char *put_conversion(writer *out, const char *at, va_list *arguments) {
    char size = *at;
    int limit = -1;
    if (at[0] == '.' && at[1] == '*') {
        limit = va_arg(*arguments, int);
        at += 2;
    } else if (at[0] == 'l' && at[1] == 'l') {
        at += 2;
    } else if (at[0] == 'z') {
        at++;
    }
    switch (*at) {
    case 's':
        put_limited(out, limit, va_arg(*arguments, const char *));
        break;
    case 'c':
        put(out, cairn_bytes_at(&(uint8_t){(uint8_t)va_arg(*arguments, int)}, 1));
        break;
    case 'd':
        put_signed(out, take_signed(size, arguments));
        break;
    case 'u':
        put_decimal(out, take_unsigned(size, arguments));
        break;
    case 'x':
        put_hexadecimal(out, take_unsigned(size, arguments));
        break;
    case '%':
        put_text(out, "%");
        break;
    default:
        return NULL;
    }
    return at + 1;
}

/* From an unknown conversion on, the format is written as it stands and takes no argument. */
static void put_formatted(writer *out, const char *format, va_list *arguments) {
    for (const char *mark = strchr(format, '%'); mark; mark = strchr(format, '%')) {
        put(out, cairn_bytes_at(format, (size_t)(mark - format)));
        format = put_conversion(out, mark + 1, arguments);
        if (!format) {
            format = mark;
            break;
        }
    }
    put_text(out, format);
}

static void set_field(char *field, size_t capacity, cairn_bytes text) {
    writer out = writer_start(field, capacity);
    put(&out, text);
}

void cairn_error_set(cairn_error *error, cairn_status status, const char *format, ...) {
    if (!error) {
        return;
    }
    /* An argument may point into `error`, so that stays as it is until the text is complete. */
    char message[sizeof error->message];
    writer out = writer_start(message, sizeof message);
    va_list arguments;
    va_start(arguments, format);
    put_formatted(&out, format, &arguments);
    va_end(arguments);

    memset(error, 0, sizeof *error);
    error->status = status;
    set_field(error->message, sizeof error->message, cairn_text(message));
}

void cairn_error_prefix(cairn_error *error, const char *format, ...) {
    if (!error) {
        return;
    }
    char message[sizeof error->message];
    writer out = writer_start(message, sizeof message);
    va_list arguments;
    va_start(arguments, format);
    put_formatted(&out, format, &arguments);
    va_end(arguments);

    put_text(&out, error->message);
    set_field(error->message, sizeof error->message, cairn_text(message));
}

void cairn_error_in_file(cairn_error *error, const char *file, uint32_t line, uint32_t column) {
    if (!error || error->file[0]) {
        return;
    }
    set_field(error->file, sizeof error->file, cairn_text(file));
    if (error->line == 0) {
        error->line = line;
        error->column = column;
    }
}

void cairn_error_in_entity(cairn_error *error, cairn_bytes path) {
    if (error && !error->entity[0]) {
        set_field(error->entity, sizeof error->entity, path);
    }
}

void cairn_error_in_component(cairn_error *error, cairn_bytes path) {
    if (error && !error->component[0]) {
        set_field(error->component, sizeof error->component, path);
    }
}

/* Makes `step`, followed by the member path so far, the new member path. */
static void prepend_step(cairn_error *error, writer *step) {
    if (error->member[0] && error->member[0] != '[') {
        put_text(step, ".");
    }
    put_text(step, error->member);
    set_field(error->member, sizeof error->member, cairn_text(step->text));
}

void cairn_error_in_member(cairn_error *error, const char *name) {
    if (!error) {
        return;
    }
    char path[sizeof error->member];
    writer step = writer_start(path, sizeof path);
    put_text(&step, name);
    prepend_step(error, &step);
}

void cairn_error_in_element(cairn_error *error, size_t index) {
    if (!error) {
        return;
    }
    char path[sizeof error->member];
    writer step = writer_start(path, sizeof path);
    put_text(&step, "[");
    put_decimal(&step, index);
    put_text(&step, "]");
    prepend_step(error, &step);
}

/* Writes `separator` if anything has been written since `start`. */
static void separate(writer *out, size_t start, const char *separator) {
    if (out->size > start) {
        put_text(out, separator);
    }
}

static void put_place_in_file(writer *out, const cairn_error *error) {
    put_text(out, error->file);
    if (error->line) {
        separate(out, 0, ":");
        put_decimal(out, error->line);
    }
    if (error->line && error->column) {
        put_text(out, ":");
        put_decimal(out, error->column);
    }
    separate(out, 0, ": ");
}

static void put_place_in_world(writer *out, const cairn_error *error) {
    const char *labels[] = {"entity ", "component ", "member "};
    const char *names[] = {error->entity, error->component, error->member};
    size_t start = out->size;
    for (size_t i = 0; i < CAIRN_COUNT(names); i++) {
        if (names[i][0]) {
            separate(out, start, ", ");
            put_text(out, labels[i]);
            put_text(out, names[i]);
        }
    }
    separate(out, start, ": ");
}

char *cairn_error_format(const cairn_error *error, char *text, size_t capacity) {
    if (!text || capacity == 0) {
        return text;
    }
    writer out = writer_start(text, capacity);
    if (error) {
        put_place_in_file(&out, error);
        put_place_in_world(&out, error);
        put_text(&out, error->message);
    }
    return text;
}
