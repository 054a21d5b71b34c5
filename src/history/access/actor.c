/* Actors as text. */
#include "base/number.h"
#include "cairn/access.h"

char *cairn_actor_format(const cairn_actor *actor, char text[CAIRN_ACTOR_TEXT_SIZE]) {
    return cairn_hex_format(actor->bytes, sizeof actor->bytes, text);
}

bool cairn_actor_parse(const char *text, cairn_actor *actor) {
    return cairn_hex_parse(text, actor->bytes, sizeof actor->bytes);
}
