/* Deciding what a request to the inspector may do. */
#ifndef CAIRN_NET_INSPECTOR_GUARD_H
#define CAIRN_NET_INSPECTOR_GUARD_H

#include "net/http_server.h"

enum {
    CAIRN_TOKEN_SIZE = 32 /* Hexadecimal digits. */
};

cairn_status cairn_guard_make_token(char token[CAIRN_TOKEN_SIZE + 1], cairn_error *error);

/* NULL, or why the request is taken to come from another site. */
const char *cairn_guard_refusal(const cairn_http_request *request, bool is_for_route);

/* In the header "Authorization: Bearer", or in the URL's parameter `token`. */
bool cairn_guard_has_token(const cairn_http_request *request, const char *token);

#endif
