/* Signature blocks. */
#include "base/buffer.h"
#include "base/utf8.h"
#include "ipld/cbor.h"
#include "ipld/cid.h"
#include "store/ed25519.h"

/* What is signed: the domain, a zero byte and the binary CID. */
typedef struct statement {
    uint8_t bytes[CAIRN_MAX_DOMAIN_SIZE + 1 + CAIRN_CID_SIZE];
    size_t size;
} statement;

static cairn_status make_statement(const char *domain, const cairn_cid *subject, statement *made,
                                   cairn_error *error) {
    cairn_bytes name = cairn_text(domain);
    if (!name.size || name.size > CAIRN_MAX_DOMAIN_SIZE || !cairn_utf8_is_valid(name)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "a domain is 1 to %d bytes of UTF-8",
                          CAIRN_MAX_DOMAIN_SIZE);
    }
    if (!cairn_codec_is_supported(subject->codec)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the subject of a signature is no CID");
    }
    memcpy(made->bytes, name.data, name.size + 1);
    made->size = (size_t)(cairn_cid_put(made->bytes + name.size + 1, subject) - made->bytes);
    return CAIRN_OK;
}

cairn_status cairn_key_sign(const cairn_key *key, const char *domain, const cairn_cid *subject,
                            cairn_buffer *signature, cairn_error *error) {
    statement message;
    CAIRN_TRY(make_statement(domain, subject, &message, error));
    uint8_t proof[CAIRN_ED25519_SIZE];
    cairn_ed25519_sign(key, cairn_bytes_at(message.bytes, message.size), proof);
    cairn_actor actor = cairn_key_actor(key);
    size_t size_before = signature->size;
    cairn_cbor_write_head(signature, CAIRN_CBOR_MAP, 4);
    cairn_cbor_write_key(signature, "actor");
    cairn_cbor_write_bytes(signature, cairn_bytes_at(actor.bytes, sizeof actor.bytes));
    cairn_cbor_write_key(signature, "domain");
    cairn_cbor_write_text(signature, cairn_text(domain));
    cairn_cbor_write_key(signature, "subject");
    (void)cairn_item_write(signature, &(cairn_item){CAIRN_ITEM_LINK, {.link = *subject}}, NULL);
    cairn_cbor_write_key(signature, "signature");
    cairn_cbor_write_bytes(signature, cairn_bytes_at(proof, sizeof proof));
    if (signature->failed) {
        cairn_buffer_roll_back(signature, size_before);
    }
    return cairn_buffer_status(signature, error);
}

typedef struct signature_block {
    cairn_bytes actor;
    cairn_bytes domain;
    cairn_item subject;
    cairn_bytes proof;
} signature_block;

static signature_block read_block(cairn_cursor *in) {
    signature_block block;
    cairn_fields fields = cairn_fields_open(in);
    cairn_fields_require(&fields, "actor");
    block.actor = cairn_cbor_read_bytes(in);
    cairn_fields_require(&fields, "domain");
    block.domain = cairn_cbor_read_text(in);
    cairn_fields_require(&fields, "subject");
    block.subject = cairn_cbor_read_item(in);
    cairn_fields_require(&fields, "signature");
    block.proof = cairn_cbor_read_bytes(in);
    cairn_fields_close(&fields);
    if (block.actor.size != sizeof(cairn_actor) || block.subject.kind != CAIRN_ITEM_LINK ||
        block.proof.size != CAIRN_ED25519_SIZE) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "a field has the wrong size or kind");
    }
    return block;
}

cairn_status cairn_signature_read(cairn_bytes *signatures, const char *domain,
                                  const cairn_cid *subject, cairn_actor *signer,
                                  cairn_error *error) {
    statement message;
    CAIRN_TRY(make_statement(domain, subject, &message, error));
    if (!signatures->size) {
        return CAIRN_FAIL(error, CAIRN_ERROR_DAMAGED, "it is not signed");
    }
    cairn_error cause;
    cairn_cursor in = cairn_cursor_over(*signatures, &cause);
    signature_block block = read_block(&in);
    if (in.status != CAIRN_OK) {
        return CAIRN_FAIL(error, CAIRN_ERROR_DAMAGED, "the signature is malformed: %s",
                          cause.message);
    }
    if (!cairn_bytes_equal(block.domain, cairn_text(domain))) {
        return CAIRN_FAIL(error, CAIRN_ERROR_DAMAGED, "the signature is not for the purpose %s",
                          domain);
    }
    if (!cairn_cid_equal(&block.subject.as.link, subject)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_DAMAGED,
                          "the signature is of something else, so it was altered after signing");
    }
    cairn_actor actor;
    memcpy(actor.bytes, block.actor.data, sizeof actor.bytes);
    if (!cairn_ed25519_is_true(&actor, cairn_bytes_at(message.bytes, message.size),
                               block.proof.data)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_DAMAGED, "the signature is forged or damaged");
    }
    *signer = actor;
    *signatures = cairn_bytes_at(in.at, (size_t)(in.end - in.at));
    return CAIRN_OK;
}

/* ---- Of changes ---- */

static cairn_status require_key(const cairn_key *key, cairn_error *error) {
    return key ? CAIRN_OK : CAIRN_FAIL(error, CAIRN_ERROR_STATE, "there is no key to sign with");
}

cairn_status cairn_change_sign(void *key, const cairn_change *change, cairn_buffer *signature,
                               cairn_error *error) {
    CAIRN_TRY(require_key(key, error));
    return cairn_key_sign(key, CAIRN_DOMAIN_CHANGE, &change->id, signature, error);
}

cairn_status cairn_change_countersign(void *key, const cairn_change *change,
                                      cairn_buffer *signature, cairn_error *error) {
    CAIRN_TRY(require_key(key, error));
    return cairn_key_sign(key, CAIRN_DOMAIN_COUNTERSIGNATURE, &change->id, signature, error);
}

bool cairn_change_is_countersigned(void *unused, const cairn_change *change,
                                   const cairn_actor *authority) {
    (void)unused;
    cairn_cursor in = cairn_cursor_over(change->signature, NULL);
    (void)read_block(&in);
    while (in.at != in.end) {
        if (cairn_bytes_equal(read_block(&in).actor,
                              cairn_bytes_at(authority, sizeof *authority))) {
            return in.status == CAIRN_OK;
        }
    }
    return false;
}

cairn_status cairn_change_verify_signatures(void *unused, const cairn_change *change,
                                            cairn_error *error) {
    (void)unused;
    cairn_bytes rest = change->signature;
    cairn_actor signer;
    CAIRN_TRY(cairn_signature_read(&rest, CAIRN_DOMAIN_CHANGE, &change->id, &signer, error));
    if (memcmp(&signer, &change->actor, sizeof signer) != 0) {
        return CAIRN_FAIL(error, CAIRN_ERROR_DAMAGED,
                          "the signature is forged: it is not by the change's actor");
    }
    while (rest.size) {
        CAIRN_TRY(cairn_signature_read(&rest, CAIRN_DOMAIN_COUNTERSIGNATURE, &change->id, &signer,
                                       error));
    }
    return CAIRN_OK;
}
