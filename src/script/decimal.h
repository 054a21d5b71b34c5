/* Writing a double with a given number of decimals, exactly, as "%f" and "%e" do. */
#ifndef CAIRN_SCRIPT_DECIMAL_H
#define CAIRN_SCRIPT_DECIMAL_H

#include "base/buffer.h"

#define CAIRN_USUAL_PRECISION 6

/* `exponent` is 'e', 'E', or zero for none. */
void cairn_decimal_append(cairn_buffer *out, double value, int precision, uint8_t exponent);

#endif
