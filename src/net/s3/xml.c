/* The text of an XML document's elements, through Expat. */
#include "net/s3/xml.h"

#include "base/buffer.h"

#include <expat.h>
#include <limits.h>

typedef struct reader {
    XML_Parser parser;
    const char *root; /* NULL once it has been seen. */
    cairn_xml_leaf_fn *visit;
    void *context;
    cairn_buffer text;
    bool is_in_leaf;
} reader;

static const char *local_name(const char *name) {
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

static void start_element(void *context, const char *name, const char **attributes) {
    (void)attributes;
    reader *self = context;
    if (self->root && strcmp(local_name(name), self->root) != 0) {
        (void)XML_StopParser(self->parser, XML_FALSE);
    }
    self->root = NULL;
    self->is_in_leaf = true;
    cairn_buffer_roll_back(&self->text, 0);
}

static void end_element(void *context, const char *name) {
    reader *self = context;
    if (self->is_in_leaf) {
        self->visit(self->context, local_name(name), cairn_buffer_terminate(&self->text));
    }
    self->is_in_leaf = false;
}

static void add_text(void *context, const char *text, int size) {
    cairn_buffer_append(&((reader *)context)->text, text, (size_t)size);
}

static void refuse_type(void *context, const char *name, const char *system, const char *public_id,
                        int has_subset) {
    (void)name;
    (void)system;
    (void)public_id;
    (void)has_subset;
    (void)XML_StopParser(((reader *)context)->parser, XML_FALSE);
}

cairn_status cairn_xml_read(const cairn_allocator *allocator, cairn_bytes document,
                            const char *root, cairn_xml_leaf_fn *visit, void *context,
                            cairn_error *error) {
    reader self = {XML_ParserCreate(NULL), root, visit, context, {.allocator = *allocator}, false};
    if (!self.parser) {
        return CAIRN_FAIL_MEMORY(error);
    }
    XML_SetUserData(self.parser, &self);
    XML_SetElementHandler(self.parser, start_element, end_element);
    XML_SetCharacterDataHandler(self.parser, add_text);
    XML_SetStartDoctypeDeclHandler(self.parser, refuse_type);
    bool ok = document.size <= INT_MAX && XML_Parse(self.parser, (const char *)document.data,
                                                    (int)document.size, XML_TRUE) == XML_STATUS_OK;
    bool lacks_memory = self.text.failed || XML_GetErrorCode(self.parser) == XML_ERROR_NO_MEMORY;
    XML_ParserFree(self.parser);
    cairn_buffer_free(&self.text);
    if (lacks_memory) {
        return CAIRN_FAIL_MEMORY(error);
    }
    return ok ? CAIRN_OK
              : CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "the reply is not the XML of a %s", root);
}
