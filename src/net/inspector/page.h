/* The files of the page, which embed.cmake turns into C. */
#ifndef CAIRN_NET_INSPECTOR_PAGE_H
#define CAIRN_NET_INSPECTOR_PAGE_H

#include "cairn/core.h"

typedef struct cairn_page_file {
    const char *name; /* NULL ends the list. */
    cairn_bytes contents;
} cairn_page_file;

extern const cairn_page_file cairn_page_files[];

#endif
