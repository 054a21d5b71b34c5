/* The columnar archive as a format of the command. */
#ifndef CAIRN_CLI_ARCHIVE_FORMAT_H
#define CAIRN_CLI_ARCHIVE_FORMAT_H

#include "format.h"

extern const format archive_format;

#endif
