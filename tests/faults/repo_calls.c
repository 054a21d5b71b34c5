/* Sweeps of the calls of a repository. */
#include "faults/injection.h"

#include "cairn/repo.h"

SWEPT(cairn_repo_open,
      (const char *path, const cairn_repo_desc *desc, cairn_repo **repo, cairn_error *error),
      (path, desc, repo, error), .error = error)

SWEPT(cairn_repo_get_selection,
      (cairn_repo * repo, cairn_buffer *roots, cairn_id *tag, cairn_error *error),
      (repo, roots, tag, error), .out = roots, .error = error)

SWEPT(cairn_repo_refresh, (cairn_repo * repo, bool *changed, cairn_error *error),
      (repo, changed, error), .error = error)

SWEPT(cairn_repo_resolve,
      (cairn_repo * repo, const char *revision, cairn_heads *version, cairn_error *error),
      (repo, revision, version, error), .error = error)

SWEPT(cairn_repo_add_branch,
      (cairn_repo * repo, const char *name, const cairn_heads *version, cairn_error *error),
      (repo, name, version, error), .error = error)

SWEPT(cairn_repo_delete_branch,
      (cairn_repo * repo, const char *name, bool force, cairn_error *error),
      (repo, name, force, error), .error = error)

SWEPT(cairn_repo_set_current, (cairn_repo * repo, const char *name, cairn_error *error),
      (repo, name, error), .error = error)

SWEPT(cairn_repo_get_change,
      (cairn_repo * repo, const cairn_cid *id, cairn_change *change, cairn_error *error),
      (repo, id, change, error), .error = error)

SWEPT(cairn_repo_get_note,
      (cairn_repo * repo, const char *name, cairn_buffer *value, cairn_error *error),
      (repo, name, value, error), .out = value, .error = error)

SWEPT(cairn_repo_set_note,
      (cairn_repo * repo, const char *name, cairn_bytes value, cairn_error *error),
      (repo, name, value, error), .error = error)

SWEPT(cairn_repo_verify,
      (cairn_repo * repo, const cairn_repo_verify_desc *desc, cairn_error *error),
      (repo, desc, error), .is_spared = desc && desc->on_finding, .error = error)
