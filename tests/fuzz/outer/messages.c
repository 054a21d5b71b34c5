/* Sound messages about the golden repository. */
#include "outer/messages.h"

#include "fuzz.h"
#include "outer/files.h"
#include "outer/parts.h"

#include "base/number.h"
#include "net/proof.h"
#include "net/s3/objects.h"
#include "net/websocket.h"
#include "net/wire.h"

#define POST(route) "POST /v1/" route "\nHost: localhost\nAuthorization: Cairn !\n\n"

typedef struct writer {
    cairn_arena arena;
    cairn_buffer text;
    cairn_cid first;
    cairn_cid head;
    cairn_bytes pack;
} writer;

static cairn_bytes keep(writer *self) {
    cairn_bytes kept = fuzz_bytes(&self->text);
    kept.data = (const uint8_t *)cairn_arena_copy(&self->arena, kept);
    self->text.size = 0;
    return kept;
}

static cairn_cid link_to_part(uint8_t codec, char part) {
    cairn_cid link = {codec, {'@', (uint8_t)part}};
    memset(link.digest + 2, '.', sizeof link.digest - 2);
    return link;
}

/* A word is a map or list of some size, as "{2" or "[1"; a digit, or Z for the pack's size; "+" for
 * true; the links FIRST, HEAD and SUM, the pack's; the bytes PACK, EMPTY and BYTES, which are 32;
 * or else text. */
static void write_word(writer *self, cairn_bytes word) {
    cairn_buffer *out = &self->text;
    cairn_cid sum = cairn_cid_of(CAIRN_CODEC_RAW, self->pack);
    uint8_t mark = word.data[0];
    if (mark == '{' || mark == '[') {
        cairn_cbor_write_head(out, mark == '{' ? CAIRN_CBOR_MAP : CAIRN_CBOR_LIST,
                              word.data[1] & 15U);
    } else if (mark == '+') {
        cairn_buffer_append_byte(out, CAIRN_CBOR_TRUE);
    } else if (mark <= '9' || mark == 'Z') {
        cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, mark == 'Z' ? self->pack.size : mark & 15U);
    } else if (mark == 'F' || mark == 'H') {
        cairn_wire_write_link(out, mark == 'F' ? &self->first : &self->head);
    } else if (mark == 'S') {
        cairn_wire_write_link(out, &sum);
    } else if (mark == 'P') {
        cairn_cbor_write_bytes(out, self->pack);
    } else if (mark == 'B' || mark == 'E') {
        cairn_cbor_write_bytes(out,
                               cairn_bytes_at(sum.digest, mark == 'B' ? sizeof sum.digest : 0));
    } else {
        cairn_cbor_write_text(out, word);
    }
}

static cairn_bytes message(writer *self, const char *start, const char *words) {
    cairn_buffer_append_text(&self->text, start);
    for (cairn_bytes rest = cairn_text(words); rest.size;) {
        write_word(self, fuzz_take_until(&rest, ' '));
    }
    return keep(self);
}

#define SEED(words, ...) seed_parts(words, (cairn_bytes[]){__VA_ARGS__, {0}})

static void seed_requests(writer *self) {
    SEED("serve",
         message(self, POST("fetch"), "{4 have [1 FIRST first FIRST branch side shallow +"));
    SEED("serve",
         message(self, POST("fetch"), "{3 have [1 HEAD probe + resume {2 of SUM offset 1"));
    SEED("serve", message(self, POST("snapshot"), "{1 branch main"));
    SEED("serve", message(self, POST("push"), "{3 pack EMPTY heads [1 HEAD branch new"));
    SEED("serve", message(self, POST("push"), "{2 pack BYTES part {3 of SUM size Z offset 0"),
         message(self, POST("push"), "{2 pack BYTES first FIRST"));
    SEED("serve empty", message(self, POST("push"), "{2 pack PACK part {3 of SUM size Z offset 0"));
    SEED("serve", message(self, POST("blocks/lacks"), "{1 ids [2 SUM HEAD"),
         message(self, POST("blocks/get"), "{1 ids [1 SUM"));
    SEED("serve", message(self, POST("blocks/put"), "{1 blocks [1 [2 SUM BYTES"));
    SEED("serve",
         cairn_text("GET /v1/listen?branch=%73ide&proof=!\nHost: localhost\nUpgrade: websocket"),
         message(self, "\x02", "[2 cursor"), message(self, "\x80", "1"), cairn_text("\x88"));

    cairn_buffer packed = {0};
    cairn_compressor compressor = {0};
    cairn_bytes body = message(self, "", "{1 blocks [1 [2 SUM PACK");
    fuzz_require(cairn_wire_compress(&compressor, &packed, &body));
    cairn_buffer_append_text(&self->text, "POST /v1/blocks/put\nContent-Encoding: zstd\n"
                                          "Accept-Encoding: zstd\nHost: localhost\n"
                                          "Authorization: Cairn !\n\n");
    cairn_buffer_append(&self->text, body.data, body.size);
    SEED("serve", keep(self));
    cairn_compressor_free(&compressor);
    cairn_buffer_free(&packed);
}

static cairn_bytes frame(writer *self, cairn_bytes payload) {
    uint8_t head[CAIRN_FRAME_MAX_HEAD_SIZE];
    cairn_buffer_append(&self->text, head,
                        cairn_frame_head_put(head, CAIRN_FRAME_BINARY, payload.size));
    cairn_buffer_append(&self->text, payload.data, payload.size);
    return keep(self);
}

static void seed_replies(writer *self) {
    cairn_bytes challenge = message(self, "", "{1 challenge BYTES");
    cairn_bytes nothing = message(self, "", "{5 left 0 pack EMPTY heads [0 known [0 reached [0");
    SEED("sync empty blobs", challenge,
         message(self, "",
                 "{7 left 0 pack PACK part {3 of SUM size Z offset 0 first FIRST "
                 "heads [1 HEAD known [0 reached [1 HEAD"),
         message(self, "", "{1 blocks [1 BYTES"));
    SEED("sync", challenge, nothing, message(self, "", "{1 lacks [2 + +"), message(self, "", "{0"),
         message(self, "", "{1 refused [1 {3 code rule change HEAD reason no"));
    SEED("sync push", challenge, nothing, message(self, "", "{1 lacks [1 +"),
         message(self, "", "{0"), message(self, "", "{1 received 1"));
    SEED("snapshot", challenge, message(self, "", "{2 pack BYTES part {3 of SUM size Z offset 0"));
    SEED("listen", challenge, cairn_text("HTTP/1.1 101 Go on\r\n\r\n\x89\x01?"),
         frame(self, message(self, "", "{4 peer 2 type ephemeral actor BYTES value BYTES")));
    SEED("listen", challenge, cairn_text("HTTP/1.1 101 Go on\r\n\r\n"),
         frame(self, message(self, "", "{2 peer 2 type left")),
         frame(self, message(self, "", "{3 pack BYTES type changes heads [1 HEAD")), cairn_text(""),
         nothing);
}

static void seed_bucket(writer *self) {
    cairn_s3_pointer pointer = {link_to_part(CAIRN_CODEC_DAG_CBOR, '2'), {&self->head, 1}, 1, 1};
    cairn_s3_head head = {self->first, pointer, false, {pointer, 1}};
    cairn_s3_record record = {.size = self->pack.size, .pack = self->pack};
    char key[CAIRN_S3_KEY_SIZE];
    cairn_buffer_append_text(&self->text, "<ListBucketResult><Key>in/");
    cairn_buffer_append_text(&self->text, cairn_s3_key_of_head("main", &(cairn_id){{1}}, key));
    cairn_buffer_append_text(&self->text, "</Key></ListBucketResult>");
    cairn_bytes listing = keep(self);
    cairn_s3_head_write(&head, &self->text);
    cairn_bytes of_head = keep(self);
    cairn_s3_record_write(&record, &self->text);
    cairn_bytes of_record = keep(self);
    SEED("bucket empty", listing, of_head, of_record);
    SEED("bucket empty shallow blobs", listing, of_head, of_record, of_record);

    record = (cairn_s3_record){4, {0}, link_to_part(CAIRN_CODEC_RAW, '3'), &pointer, 1};
    cairn_s3_record_write(&record, &self->text);
    of_record = keep(self);
    SEED("bucket empty", listing, of_head, of_record, cairn_text("pack"));
    SEED("bucket", listing, of_head, of_record);
    SEED("", of_head);
    SEED("", of_record);
}

static void seed_proof(writer *self) {
    cairn_claim claim = {.body = self->head, .host = "localhost", .route = "/v1/fetch"};
    fuzz_require_ok(cairn_proof_write(own_key(), &claim, &self->text, NULL), NULL);
    cairn_bytes digits = keep(self);
    for (size_t i = 0; i < digits.size; i += 2) {
        int byte =
            16 * cairn_hex_value((char)digits.data[i]) + cairn_hex_value((char)digits.data[i + 1]);
        cairn_buffer_append_byte(&self->text, (uint8_t)byte);
    }
    SEED("", keep(self));
}

void seed_messages(void) {
    writer self = {0};
    cairn_repo *repo = NULL;
    cairn_error error;
    fuzz_require_ok(cairn_repo_open(scratch_file(golden_repository()), NULL, &repo, &error),
                    &error);
    cairn_history *history = cairn_repo_history(repo);
    self.first = cairn_history_first(history);
    self.head = cairn_history_heads(history).ids[0];
    fuzz_require_ok(cairn_history_export(history,
                                         &CAIRN_DESC(cairn_history_export_desc, .omit_blobs = true),
                                         &self.text, NULL, &error),
                    &error);
    self.pack = keep(&self);
    cairn_repo_free(repo);

    seed_requests(&self);
    seed_replies(&self);
    seed_bucket(&self);
    seed_proof(&self);
    cairn_buffer_free(&self.text);
    cairn_arena_free(&self.arena);
}
