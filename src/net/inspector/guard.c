/* Deciding what a request to the inspector may do. */
#include "net/inspector/guard.h"

#include "base/error.h"
#include "base/number.h"
#include "net/tls.h"

#include <string.h>

cairn_status cairn_guard_make_token(char token[CAIRN_TOKEN_SIZE + 1], cairn_error *error) {
    uint8_t bytes[CAIRN_TOKEN_SIZE];
    CAIRN_TRY(cairn_random_bytes(bytes, sizeof bytes, error));
    for (size_t i = 0; i < CAIRN_TOKEN_SIZE; i++) {
        token[i] = cairn_hex_digit(bytes[i] & 15);
    }
    token[CAIRN_TOKEN_SIZE] = '\0';
    return CAIRN_OK;
}

/* What follows the prefix, or NULL. */
static const char *after(const char *text, const char *prefix) {
    return text && strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* A site can point a name of its own at this machine, but its requests then bear that name. One
 * that embeds a route, as an image say, sends no Origin, but the browser tells of the site. */
const char *cairn_guard_refusal(const cairn_http_request *request, bool is_for_route) {
    char host[CAIRN_HOST_SIZE];
    if (!cairn_http_host_is_own(request, host)) {
        return "the Host header does not name this machine";
    }
    const char *origin = cairn_http_header(request, "Origin");
    const char *origin_host = after(origin, "http://");
    if (origin && (!origin_host || strcmp(origin_host, cairn_http_header(request, "Host")) != 0)) {
        return "the Origin header names another site";
    }
    const char *site = cairn_http_header(request, "Sec-Fetch-Site");
    if (is_for_route && site && strcmp(site, "same-origin") != 0 && strcmp(site, "none") != 0) {
        return "the request comes from another site";
    }
    return NULL;
}

/* It takes as long whichever digits are wrong. */
static bool is_token(const char *offered, const char *token) {
    if (!offered || strcspn(offered, "&") != CAIRN_TOKEN_SIZE) {
        return false;
    }
    unsigned difference = 0;
    for (size_t i = 0; i < CAIRN_TOKEN_SIZE; i++) {
        difference |= (unsigned)(offered[i] ^ token[i]);
    }
    return difference == 0;
}

bool cairn_guard_has_token(const cairn_http_request *request, const char *token) {
    const char *in_url = after(request->query, "token=");
    in_url = in_url ? in_url : after(strstr(request->query, "&token="), "&token=");
    return is_token(in_url, token) ||
           is_token(after(cairn_http_header(request, "Authorization"), "Bearer "), token);
}
