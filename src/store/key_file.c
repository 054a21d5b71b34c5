/* A key's file: PKCS #8 in PEM, as RFC 8410 gives it for Ed25519. */
#include "base/buffer.h"
#include "store/ed25519.h"
#include "store/platform.h"

#include <errno.h>

#define OPENING "-----BEGIN PRIVATE KEY-----"
#define CLOSING "-----END PRIVATE KEY-----"

/* The DER of such a key, up to its seed. */
static const uint8_t der_start[] = {0x30, 0x2e, 0x02, 0x01, 0x00, 0x30, 0x05, 0x06,
                                    0x03, 0x2b, 0x65, 0x70, 0x04, 0x22, 0x04, 0x20};

enum {
    DER_SIZE = sizeof der_start + CAIRN_SEED_SIZE,
    BASE64_SIZE = DER_SIZE / 3 * 4
};

/* All that holds the seed, to be wiped at once. */
typedef struct secrets {
    uint8_t der[DER_SIZE];
    char text[2048];
} secrets;

static cairn_status create(const char *path, secrets *room, cairn_error *error) {
    memcpy(room->der, der_start, sizeof der_start);
    CAIRN_TRY(cairn_secret_random(room->der + sizeof der_start, CAIRN_SEED_SIZE, error));
    char *body = room->text + sizeof OPENING;
    memcpy(room->text, OPENING "\n", sizeof OPENING);
    cairn_secret_encode(cairn_bytes_at(room->der, DER_SIZE), body, BASE64_SIZE + 1);
    memcpy(body + BASE64_SIZE, "\n" CLOSING "\n", sizeof("\n" CLOSING "\n"));
    int failure = cairn_file_create_secret(path, cairn_text(room->text));
    return failure && failure != EEXIST
               ? cairn_file_fail(failure, "cannot make the key", path, error)
               : CAIRN_OK;
}

static cairn_status load(const char *path, secrets *room, cairn_key **key, cairn_error *error) {
    size_t size = sizeof room->text - 1;
    bool is_exposed = false;
    int failure = cairn_file_read_secret(path, room->text, &size, &is_exposed);
    if (failure) {
        return cairn_file_fail(failure, "cannot read the key", path, error);
    }
    room->text[size] = '\0';
    const char *opening = strstr(room->text, OPENING);
    if (!opening || !cairn_secret_decode(opening + strlen(OPENING), room->der, DER_SIZE) ||
        memcmp(room->der, der_start, sizeof der_start) != 0) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "not an unencrypted Ed25519 key in PEM");
    }
    if (is_exposed) {
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE,
                          "others have access to the key; make it its owner's alone (chmod 600)");
    }
    return cairn_key_new(room->der + sizeof der_start, key, error);
}

static cairn_status load_or_create(const char *path, cairn_key **key, cairn_error *error) {
    secrets room;
    cairn_status status = load(path, &room, key, error);
    if (status == CAIRN_ERROR_NOT_FOUND) {
        status = create(path, &room, error);
        status = status == CAIRN_OK ? load(path, &room, key, error) : status;
    }
    cairn_secret_wipe(&room, sizeof room);
    if (status != CAIRN_OK) {
        cairn_error_in_file(error, path, 0, 0);
    }
    return status;
}

cairn_status cairn_key_open(const char *path, cairn_key **key, cairn_error *error) {
    *key = NULL;
    if (path) {
        return load_or_create(path, key, error);
    }
    cairn_buffer found = {0};
    if (!cairn_file_default_key(&found)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_NOT_FOUND,
                          "there is no place for a key: set CAIRN_KEY or HOME");
    }
    path = cairn_buffer_terminate(&found);
    cairn_status status =
        found.failed ? CAIRN_FAIL_MEMORY(error) : load_or_create(path, key, error);
    cairn_buffer_free(&found);
    return status;
}
