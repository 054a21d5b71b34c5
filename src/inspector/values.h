/* Values and layouts as JSON, in the form that the route `set` takes back. */
#ifndef CAIRN_INSPECTOR_VALUES_H
#define CAIRN_INSPECTOR_VALUES_H

#include "inspector/inspector.h"

/* Writes one value of valid DAG-CBOR. Its layout, if it is given one, turns ids into paths. */
cairn_status cairn_ask_reply_encoded(cairn_ask *ask, const char *key, const cairn_layout *layout,
                                     cairn_bytes encoded);

/* Writes `value`, for a column that cairn_ask_owned gave; or `error` if it cannot be encoded. */
cairn_status cairn_ask_reply_value(cairn_ask *ask, cairn_entity owner, const cairn_column *column);

cairn_status cairn_ask_reply_layout(cairn_ask *ask, const char *key, const cairn_layout *layout);

#endif
