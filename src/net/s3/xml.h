/* The text of an XML document's elements. No other file calls Expat. */
#ifndef CAIRN_NET_S3_XML_H
#define CAIRN_NET_S3_XML_H

#include "cairn/core.h"

/* Told of each element that has no other within it. `name` lacks any namespace. */
typedef void cairn_xml_leaf_fn(void *context, const char *name, const char *text);

/* Fails unless the outermost element is `root`. A document type is refused, with its entities. */
cairn_status cairn_xml_read(const cairn_allocator *allocator, cairn_bytes document,
                            const char *root, cairn_xml_leaf_fn *visit, void *context,
                            cairn_error *error);

#endif
