/* Splitting "HOST:PORT", as a listening address and a Host header spell it. */
#ifndef CAIRN_NET_ADDRESS_H
#define CAIRN_NET_ADDRESS_H

#include "cairn/core.h"

enum {
    CAIRN_HOST_SIZE = 256
};

/* Gives the host in lower case and without brackets. A part that is left out is "" or zero, and
 * digits alone are a port. False if the text is anything else. */
bool cairn_address_split(const char *text, char host[CAIRN_HOST_SIZE], uint16_t *port);

#endif
