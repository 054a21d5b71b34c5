/* Opening a remote for a command. */
#include "net/connection.h"

#include "platform.h"
#include "repo/repository.h"

#include <stdlib.h>
#include <string.h>

#define NOTE_ORIGIN "origin"
#define NOTE_CA_FILE "origin's CA file"

bool connection_is_to_server(const char *address) {
    return strncmp(address, "http://", 7) == 0 || strncmp(address, "https://", 8) == 0;
}

static bool add_note(text *value, cairn_repo *repo, const char *name) {
    cairn_buffer bytes = {0};
    bool is_found = repo && cairn_repo_get_note(repo, name, &bytes, NULL) == CAIRN_OK;
    text_add_bytes(value, bytes.data, bytes.size);
    cairn_buffer_free(&bytes);
    return is_found;
}

static void add_absolute(text *absolute, const char *path) {
    if (strstr(path, "://") || platform_real_path(path, absolute) != 0) {
        text_add(absolute, path);
    }
}

bool connection_is_origin(connection *self, cairn_repo *repo) {
    text origin = {0};
    bool is_origin = add_note(&origin, repo, NOTE_ORIGIN) &&
                     strcmp(text_string(&origin), text_string(&self->address)) == 0;
    text_free(&origin);
    return is_origin;
}

bool connection_open(connection *self, const char *address, cairn_repo *repo,
                     const arguments *given) {
    if (address) {
        add_absolute(&self->address, address);
    } else if (!add_note(&self->address, repo, NOTE_ORIGIN)) {
        report("%s is not a clone, so say what to sync it with", cairn_repo_describe(repo)->path);
        return false;
    }
    const char *ca_file = given ? arguments_value(given, OPTION_CA) : NULL;
    ca_file = ca_file ? ca_file : getenv("CAIRN_CA_FILE");
    if (ca_file && *ca_file) {
        add_absolute(&self->ca_file, ca_file);
    } else if (connection_is_origin(self, repo)) {
        (void)add_note(&self->ca_file, repo, NOTE_CA_FILE);
    }
    address = text_string(&self->address);
    if (connection_is_to_server(address) && !repository_open_key(given, &self->key)) {
        return false;
    }
    cairn_remote_desc desc =
        CAIRN_DESC(cairn_remote_desc, .key = self->key,
                   .ca_file = self->ca_file.size ? text_string(&self->ca_file) : NULL);
    cairn_error error;
    if (cairn_remote_open(address, &desc, &self->remote, &error) != CAIRN_OK) {
        report_error(&error, NULL);
    }
    return self->remote != NULL;
}

void connection_close(connection *self) {
    cairn_remote_free(self->remote);
    cairn_key_free(self->key);
    text_free(&self->address);
    text_free(&self->ca_file);
}

static cairn_bytes bytes_of(const text *value) {
    return (cairn_bytes){(const uint8_t *)value->data, value->size};
}

bool connection_keep_as_origin(connection *self, cairn_repo *repo) {
    cairn_error error;
    if (cairn_repo_begin(repo, &error) != CAIRN_OK ||
        cairn_repo_set_note(repo, NOTE_ORIGIN, bytes_of(&self->address), &error) != CAIRN_OK ||
        cairn_repo_set_note(repo, NOTE_CA_FILE, bytes_of(&self->ca_file), &error) != CAIRN_OK ||
        cairn_repo_end(repo, &error) != CAIRN_OK) {
        report_error(&error, cairn_repo_describe(repo)->path);
        return false;
    }
    return true;
}

bool connection_read_snapshot(const char *word, text *car) {
    const char *at = strrchr(word, '@');
    text address = {0};
    text_add_bytes(&address, word, at ? (size_t)(at - word) : strlen(word));
    connection link = {0};
    cairn_buffer bytes = {0};
    cairn_error error;
    bool ok = connection_open(&link, text_string(&address), NULL, NULL);
    if (ok && cairn_remote_snapshot(link.remote, at ? at + 1 : NULL, &bytes, &error) != CAIRN_OK) {
        report_error(&error, NULL);
        ok = false;
    }
    text_add_bytes(car, bytes.data, bytes.size);
    cairn_buffer_free(&bytes);
    connection_close(&link);
    text_free(&address);
    return ok;
}

static cairn_status get_from_origin(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                                    cairn_error *error) {
    origin_blobs *self = context;
    text origin = {0};
    if (!self->has_tried && add_note(&origin, *self->repo, NOTE_ORIGIN)) {
        (void)connection_open(&self->link, NULL, *self->repo, NULL);
    }
    text_free(&origin);
    self->has_tried = true;
    if (!self->link.remote) {
        return CAIRN_ERROR_NOT_FOUND;
    }
    const cairn_store *blobs = cairn_remote_blobs(self->link.remote);
    return blobs->get(blobs->context, cid, bytes, error);
}

const cairn_store *origin_blobs_start(origin_blobs *self, cairn_repo *const *repo) {
    self->store = CAIRN_DESC(cairn_store, .context = self, .get = get_from_origin);
    self->repo = repo;
    return &self->store;
}
