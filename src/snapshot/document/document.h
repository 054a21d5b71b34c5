/* The document: a snapshot as one DAG-CBOR value. */
#ifndef CAIRN_SNAPSHOT_DOCUMENT_DOCUMENT_H
#define CAIRN_SNAPSHOT_DOCUMENT_DOCUMENT_H

#include "snapshot/read/image.h"

/* A role as a record spells it. */
const char *cairn_role_name(cairn_role role);

/* Appends the document. After a failure, `out` has the size that it had. */
cairn_status cairn_document_write(const cairn_snapshot *image, cairn_buffer *out,
                                  cairn_error *error);

/* Fills a new image. It accepts only the bytes that cairn_document_write would write for it. */
cairn_status cairn_document_read(cairn_snapshot *image, cairn_bytes document, cairn_error *error);

#endif
