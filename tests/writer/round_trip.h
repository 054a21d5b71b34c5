/* Taking worlds through written scripts. */
#ifndef CAIRN_TESTS_WRITER_ROUND_TRIP_H
#define CAIRN_TESTS_WRITER_ROUND_TRIP_H

#include "snapshot/worlds.h"

/* The selection's script, to free(). Fails the test unless it runs to the same root in an empty
 * world, and that world is written as the same text. */
char *written(cairn_world *world, const cairn_selection *selection);

#endif
