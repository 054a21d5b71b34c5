/* What the header of a column says that it holds. */
#include "formats/table/headers.h"

#include "base/bytes.h"
#include "formats/loose/read.h"

const char *cairn_topic_header(cairn_topic topic) {
    static const char *const headers[CAIRN_TOPIC_PART] = {
        "id",        "ChildOf",      "cairn.name",   "cairn.role", "cairn.order", "cairn.overrides",
        "cairn.off", "cairn.remove", "cairn.delete", "path",       "cairn.base"};
    return headers[topic];
}

static bool is_like(cairn_bytes text, const char *word) {
    return cairn_text_is_like(text, cairn_text(word));
}

cairn_topic cairn_topic_of(cairn_bytes header, bool is_sheet) {
    if (header.size >= 2 && memcmp(header.data, "//", 2) == 0) {
        return CAIRN_TOPIC_NOTE;
    }
    if (header.size > 2 && header.data[0] == '(' && header.data[header.size - 1] == ')') {
        return CAIRN_TOPIC_RELATIONSHIP;
    }
    for (int topic = 0; topic < (is_sheet ? CAIRN_TOPIC_PART : CAIRN_TOPIC_PATH); topic++) {
        if (is_like(header, cairn_topic_header((cairn_topic)topic))) {
            return (cairn_topic)topic;
        }
    }
    /* bevy_archive saves a parent through a wrapper, which may be a struct with one member. */
    const uint8_t *dot = header.size ? memchr(header.data, '.', header.size) : NULL;
    cairn_bytes label = dot ? cairn_bytes_at(header.data, (size_t)(dot - header.data)) : header;
    return is_like(label, "ChildOf") || is_like(label, "ChildOfWrapper") ? CAIRN_TOPIC_PARENT
                                                                         : CAIRN_TOPIC_PART;
}

bool cairn_member_name_is_safe(cairn_bytes name) {
    bool is_safe = name.size && cairn_text_trim(name).size == name.size;
    for (size_t i = 0; is_safe && i < name.size; i++) {
        is_safe = name.data[i] >= ' ' && name.data[i] != '.' && name.data[i] != 0x7f;
    }
    return is_safe;
}

bool cairn_label_is_safe(cairn_bytes label) {
    if (!cairn_member_name_is_safe(label)) {
        return false;
    }
    uint8_t first = label.data[0];
    bool is_word = (first | 0x20U) - 'a' < 26 || first == '_' || (first >= 0xc3 && first < 0xef);
    return is_word && cairn_topic_of(label, true) == CAIRN_TOPIC_PART && !is_like(label, "cairn") &&
           !is_like(label, "true") && !is_like(label, "false");
}
