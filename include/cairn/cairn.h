/* All of libcairn: version control for entity-component worlds. */
#ifndef CAIRN_CAIRN_H
#define CAIRN_CAIRN_H

#include "cairn/adapter.h"
#include "cairn/blob.h"
#include "cairn/blocks.h"
#include "cairn/bus.h"
#include "cairn/core.h"
#include "cairn/describe.h"
#include "cairn/desync.h"
#include "cairn/diff.h"
#include "cairn/ecs.h"
#include "cairn/history.h"
#include "cairn/host.h"
#include "cairn/inspect.h"
#include "cairn/layout.h"
#include "cairn/lint.h"
#include "cairn/math.h"
#include "cairn/merge.h"
#include "cairn/migration.h"
#include "cairn/patch.h"
#include "cairn/registry.h"
#include "cairn/rollback.h"
#include "cairn/script.h"
#include "cairn/script_writer.h"
#include "cairn/serializer.h"
#include "cairn/snapshot.h"
#include "cairn/tracker.h"
#include "cairn/typed.h"
#include "cairn/undo.h"
#include "cairn/value.h"

#endif
