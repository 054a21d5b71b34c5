/* What both ends of a late join know of its bytes. docs/rollback.md has the format. */
#ifndef CAIRN_SNAPSHOT_ROLLBACK_JOIN_H
#define CAIRN_SNAPSHOT_ROLLBACK_JOIN_H

enum {
    CAIRN_JOIN_VERSION = 1,
    CAIRN_JOIN_KEY_COUNT = 8
};

#endif
