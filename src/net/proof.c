/* How a request proves its key, once. */
#include "net/proof.h"

#include "base/number.h"
#include "net/tls.h"
#include "net/wire.h"

#define DOMAIN_REQUEST "cairn/request/1"

enum {
    MAX_PROOF_SIZE = 1024,
    WINDOW = 64
};

cairn_status cairn_proof_write(const cairn_key *key, const cairn_claim *claim, cairn_buffer *text,
                               cairn_error *error) {
    cairn_buffer proof = {.allocator = text->allocator};
    cairn_cbor_write_head(&proof, CAIRN_CBOR_MAP, 5);
    cairn_cbor_write_key(&proof, "body");
    cairn_wire_write_link(&proof, &claim->body);
    cairn_wire_write_text(&proof, "host", claim->host);
    cairn_wire_write_number(&proof, "count", claim->count);
    cairn_wire_write_text(&proof, "route", claim->route);
    cairn_wire_write_bytes(&proof, "challenge",
                           cairn_bytes_at(&claim->challenge, sizeof claim->challenge));
    cairn_cid subject = cairn_cid_of(CAIRN_CODEC_DAG_CBOR, cairn_buffer_bytes(&proof));
    cairn_status status = proof.failed
                              ? CAIRN_FAIL_MEMORY(error)
                              : cairn_key_sign(key, DOMAIN_REQUEST, &subject, &proof, error);
    for (size_t at = 0; at < proof.size; at++) {
        char digits[] = {cairn_hex_digit(proof.data[at] >> 4),
                         cairn_hex_digit(proof.data[at] & 15U)};
        cairn_buffer_append(text, digits, sizeof digits);
    }
    cairn_buffer_free(&proof);
    return status == CAIRN_OK ? cairn_buffer_status(text, error) : status;
}

static bool decode(cairn_bytes text, uint8_t proof[MAX_PROOF_SIZE]) {
    bool is_valid = text.size % 2 == 0 && text.size / 2 <= MAX_PROOF_SIZE;
    for (size_t at = 0; at < text.size && is_valid; at += 2) {
        int high = cairn_hex_value((char)text.data[at]);
        int low = cairn_hex_value((char)text.data[at + 1]);
        is_valid = high >= 0 && low >= 0;
        proof[at / 2] = (uint8_t)(high * 16 + low);
    }
    return is_valid;
}

static void expect_text(cairn_fields *fields, const char *key, const char *expected) {
    cairn_fields_require(fields, key);
    cairn_bytes text = cairn_cbor_read_text(fields->in);
    if (!cairn_bytes_equal(text, cairn_text(expected))) {
        cairn_cursor_fail(fields->in, CAIRN_ERROR_DENIED, "it is for the %s '%.*s', not '%s'", key,
                          (int)text.size, (const char *)text.data, expected);
    }
}

cairn_status cairn_proof_read(cairn_bytes text, cairn_claim *claim, cairn_actor *actor,
                              cairn_error *error) {
    uint8_t proof[MAX_PROOF_SIZE] = {0};
    if (!decode(text, proof)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "it is not hexadecimal, or is too long");
    }
    cairn_cursor in = cairn_cursor_over(cairn_bytes_at(proof, text.size / 2), error);
    cairn_fields fields = cairn_fields_open(&in);
    cairn_fields_require(&fields, "body");
    claim->body = cairn_wire_read_link(&in);
    expect_text(&fields, "host", claim->host);
    cairn_fields_require(&fields, "count");
    claim->count = cairn_cbor_read_unsigned(&in);
    expect_text(&fields, "route", claim->route);
    cairn_fields_require(&fields, "challenge");
    cairn_wire_read_exactly(&in, &claim->challenge, sizeof claim->challenge);
    cairn_fields_close(&fields);
    CAIRN_TRY(in.status);
    cairn_cid subject =
        cairn_cid_of(CAIRN_CODEC_DAG_CBOR, cairn_bytes_at(proof, (size_t)(in.at - proof)));
    cairn_bytes signature = cairn_bytes_at(in.at, (size_t)(in.end - in.at));
    CAIRN_TRY(cairn_signature_read(&signature, DOMAIN_REQUEST, &subject, actor, error));
    return signature.size ? CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "something follows its signature")
                          : CAIRN_OK;
}

/* ---- The server's side ---- */

cairn_status cairn_challenger_start(cairn_challenger *challenger, cairn_error *error) {
    return cairn_random_bytes(challenger->secret, sizeof challenger->secret, error);
}

/* The input has one size and the digest is cut short, so a plain hash serves as a MAC. */
static cairn_challenge sealed(const cairn_challenger *challenger, cairn_challenge challenge) {
    uint8_t input[sizeof challenger->secret + offsetof(cairn_challenge, seal)];
    memcpy(input, challenger->secret, sizeof challenger->secret);
    memcpy(input + sizeof challenger->secret, &challenge, offsetof(cairn_challenge, seal));
    cairn_cid hash = cairn_cid_of(CAIRN_CODEC_RAW, cairn_bytes_at(input, sizeof input));
    memcpy(challenge.seal, hash.digest, sizeof challenge.seal);
    return challenge;
}

cairn_challenge cairn_challenger_issue(cairn_challenger *challenger, int64_t now) {
    cairn_challenge challenge = {0};
    cairn_store_big_endian(challenge.serial, ++challenger->last_serial);
    cairn_store_big_endian(challenge.issued, (uint64_t)now);
    return sealed(challenger, challenge);
}

static bool is_genuine(const cairn_challenger *challenger, const cairn_challenge *challenge) {
    cairn_challenge expected = sealed(challenger, *challenge);
    unsigned difference = 0;
    for (size_t at = 0; at < sizeof expected.seal; at++) {
        difference |= (unsigned)(expected.seal[at] ^ challenge->seal[at]);
    }
    return !difference;
}

cairn_status cairn_challenger_spend(cairn_challenger *challenger, const cairn_claim *claim,
                                    int64_t now, cairn_error *error) {
    uint64_t serial = cairn_load_big_endian(claim->challenge.serial);
    struct cairn_challenge_use *use = &challenger->uses[serial % CAIRN_CHALLENGES_IN_USE];
    if (!is_genuine(challenger, &claim->challenge) || serial < use->serial ||
        (uint64_t)now - cairn_load_big_endian(claim->challenge.issued) > CAIRN_CHALLENGE_LIFE) {
        return CAIRN_FAIL(error, CAIRN_ERROR_DENIED,
                          "its challenge is stale, or not this server's");
    }
    if (serial > use->serial) {
        *use = (struct cairn_challenge_use){.serial = serial, .recent = 1};
    }
    if (claim->count > use->count) {
        uint64_t step = claim->count - use->count;
        use->recent = step < WINDOW ? use->recent << step : 0;
        use->count = claim->count;
    }
    uint64_t age = use->count - claim->count;
    if (age >= WINDOW || (use->recent >> age & 1)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_DENIED, "it has been used before");
    }
    use->recent |= UINT64_C(1) << age;
    return CAIRN_OK;
}
