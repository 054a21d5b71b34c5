/* Splitting "HOST:PORT", as a listening address and a Host header spell it. */
#include "net/address.h"

#include <string.h>

static bool read_port(const char *text, uint16_t *port) {
    uint32_t value = 0;
    const char *at = text;
    for (; *at >= '0' && *at <= '9' && value <= UINT16_MAX; at++) {
        value = value * 10 + (uint32_t)(*at - '0');
    }
    *port = (uint16_t)value;
    return at > text && !*at && value <= UINT16_MAX;
}

bool cairn_address_split(const char *text, char host[CAIRN_HOST_SIZE], uint16_t *port) {
    host[0] = '\0';
    *port = 0;
    if (!text[strspn(text, "0123456789")]) {
        return !*text || read_port(text, port);
    }
    bool is_bracketed = *text == '[';
    const char *name = text + is_bracketed;
    size_t size = strcspn(name, is_bracketed ? "]" : ":");
    if (size >= CAIRN_HOST_SIZE || (is_bracketed && !name[size])) {
        return false;
    }
    for (size_t at = 0; at < size; at++) {
        host[at] = (char)(name[at] >= 'A' && name[at] <= 'Z' ? name[at] - 'A' + 'a' : name[at]);
    }
    host[size] = '\0';
    const char *rest = name + size + is_bracketed;
    return !*rest || (*rest == ':' && read_port(rest + 1, port));
}
