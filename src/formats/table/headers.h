/* What the header of a column says that it holds. */
#ifndef CAIRN_FORMATS_TABLE_HEADERS_H
#define CAIRN_FORMATS_TABLE_HEADERS_H

#include "cairn/core.h"

/* What the table of names calls the column of parents. */
#define CAIRN_CHILD_OF_PATH "flecs.core.ChildOf"

typedef enum cairn_topic {
    CAIRN_TOPIC_ID,
    CAIRN_TOPIC_PARENT,
    CAIRN_TOPIC_NAME,
    CAIRN_TOPIC_ROLE,
    CAIRN_TOPIC_ORDER,
    CAIRN_TOPIC_OVERRIDES,
    CAIRN_TOPIC_OFF,
    CAIRN_TOPIC_REMOVE,
    CAIRN_TOPIC_DELETE,
    /* In a manifest, these two are components like any other. */
    CAIRN_TOPIC_PATH,
    CAIRN_TOPIC_BASE,
    /* A table has each of the above at most once. */
    CAIRN_TOPIC_PART,
    CAIRN_TOPIC_RELATIONSHIP, /* Its label in brackets. */
    CAIRN_TOPIC_NOTE          /* It starts with two slashes, and is not read. */
} cairn_topic;

/* The header of a topic below CAIRN_TOPIC_PART. */
const char *cairn_topic_header(cairn_topic topic);

cairn_topic cairn_topic_of(cairn_bytes header, bool is_sheet);

/* Whether a header can start with this label and be read back as it, and is no formula. */
bool cairn_label_is_safe(cairn_bytes label);

/* The same for a name that follows a dot. */
bool cairn_member_name_is_safe(cairn_bytes name);

#endif
