/* Sweeps of the calls of libcairn-archive, for the streams that can start again. */
#include "faults/injection.h"

#include "cairn/archive.h"

static cairn_buffer *buffer_of(cairn_archive_sink sink) {
    return sink.write == cairn_archive_to_buffer(&(cairn_buffer){0}).write ? sink.context : NULL;
}

static cairn_bytes *bytes_of(cairn_archive_source source) {
    return source.read == cairn_archive_from_bytes(&(cairn_bytes){0}).read ? source.context : NULL;
}

SWEPT(cairn_archive_capture_new,
      (const cairn_host *host, const cairn_archive_save_desc *desc, cairn_archive_capture **capture,
       cairn_error *error),
      (host, desc, capture, error), .host = host, .is_spared = REPORTS_RULES(desc), .error = error)

SWEPT(cairn_archive_save,
      (const cairn_host *host, const cairn_archive_save_desc *desc, cairn_archive_sink sink,
       cairn_cid *root, cairn_error *error),
      (host, desc, sink, root, error), .host = host, .out = buffer_of(sink), .may_append = true,
      .is_spared = !buffer_of(sink) || REPORTS_RULES(desc), .error = error)

SWEPT(cairn_archive_capture_write,
      (const cairn_archive_capture *capture, cairn_archive_sink sink, cairn_cid *root,
       cairn_error *error),
      (capture, sink, root, error), .out = buffer_of(sink), .may_append = true,
      .is_spared = !buffer_of(sink), .error = error)

SWEPT(cairn_archive_load,
      (const cairn_host *host, cairn_archive_source source, const cairn_archive_load_desc *desc,
       cairn_cid *root, cairn_error *error),
      (host, source, desc, root, error), .host = host, .in = bytes_of(source),
      .is_spared = !bytes_of(source) || (desc && REPORTS_RULES(desc->restore)), .error = error)

SWEPT(cairn_archive_save_file,
      (const cairn_host *host, const char *path, const cairn_archive_save_desc *desc,
       cairn_cid *root, cairn_error *error),
      (host, path, desc, root, error), .host = host, .is_spared = REPORTS_RULES(desc),
      .error = error)

SWEPT(cairn_archive_load_file,
      (const cairn_host *host, const char *path, const cairn_archive_load_desc *desc,
       cairn_cid *root, cairn_error *error),
      (host, path, desc, root, error), .host = host, .error = error)
