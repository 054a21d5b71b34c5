/* Keeping the list of the columns that each part has, those of the newest tables first. */
#ifndef CAIRN_ECS_PART_USE_H
#define CAIRN_ECS_PART_USE_H

#include "ecs/table.h"

/* Lists a column that has its key, type and table. The first starts the part's use. */
cairn_status cairn_use_link(cairn_world *world, cairn_table_column *column);

/* The last ends the part's use. */
void cairn_use_unlink(cairn_world *world, const cairn_table_column *column);

#endif
