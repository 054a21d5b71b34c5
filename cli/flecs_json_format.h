/* Flecs's JSON as a format of the command, which only reads it. */
#ifndef CAIRN_CLI_FLECS_JSON_FORMAT_H
#define CAIRN_CLI_FLECS_JSON_FORMAT_H

#include "format.h"

extern const format flecs_json_format;

#endif
