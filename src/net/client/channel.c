/* A client's end of a WebSocket. */
#include "net/client/channel.h"

#include "base/number.h"
#include "net/tls.h"
#include "net/websocket.h"

#define ROUTE "/v1/listen"

enum {
    MAX_HEAD_SIZE = 64 << 10,
    MASK_SIZE = 4
};

/* ---- Shaking hands ---- */

static void append_escaped(cairn_buffer *out, const char *text) {
    for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
        char escape[] = {'%', cairn_hex_digit(*at >> 4), cairn_hex_digit(*at & 15U)};
        cairn_buffer_append(out, escape, sizeof escape);
    }
}

static cairn_status write_request(cairn_buffer *out, cairn_caller *caller, const char *branch,
                                  cairn_error *error) {
    /* 21 digits of base64 and "A==" are 16 bytes, and hexadecimal digits are among base64's. */
    cairn_id nonce;
    char digits[CAIRN_ID_TEXT_SIZE];
    CAIRN_TRY(cairn_random_bytes(&nonce, sizeof nonce, error));
    cairn_buffer_append_text(out, "GET ");
    cairn_buffer_append(out, caller->prefix.data, caller->prefix.size);
    cairn_buffer_append_text(out, ROUTE "?proof=");
    caller->count = 0; /* The last connection may have ended with a restart of the server. */
    CAIRN_TRY(cairn_caller_prove(caller, ROUTE, cairn_text(""), out, error));
    cairn_buffer_append_text(out, "&branch=");
    append_escaped(out, branch);
    cairn_buffer_append_text(out, " HTTP/1.1\r\nHost: ");
    cairn_buffer_append(out, caller->authority.data, caller->authority.size);
    cairn_buffer_append_text(out, "\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
                                  "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: ");
    cairn_buffer_append(out, cairn_id_format(&nonce, digits), 21);
    cairn_buffer_append_text(out, "A==\r\n\r\n");
    return cairn_buffer_status(out, error);
}

static cairn_status read_response(cairn_channel *channel, cairn_error *error) {
    cairn_buffer *input = &channel->input;
    int64_t deadline = cairn_net_now() + channel->patience;
    const char *end = NULL;
    while (!end) {
        int64_t wait = deadline - cairn_net_now();
        if (wait <= 0 || input->size > MAX_HEAD_SIZE) {
            return CAIRN_FAIL(error, CAIRN_ERROR_IO, "it does not open a WebSocket");
        }
        CAIRN_TRY(cairn_http_read(channel->client, wait, input, error));
        end = strstr(cairn_buffer_terminate(input), "\r\n\r\n");
    }
    channel->taken = (size_t)(end + 4 - (const char *)input->data);
    int status = 0;
    for (size_t at = sizeof "HTTP/1.1"; at < sizeof "HTTP/1.1" + 3 && at < channel->taken; at++) {
        status = status * 10 + input->data[at] - '0';
    }
    cairn_bytes body = cairn_bytes_at(end + 4, input->size - channel->taken);
    return status == 101 ? CAIRN_OK : cairn_caller_refuse(status, body, error);
}

cairn_status cairn_channel_open(cairn_channel *channel, cairn_caller *caller, const char *branch,
                                cairn_error *error) {
    cairn_buffer empty = {.allocator = caller->client_desc.allocator};
    *channel = (cairn_channel){.input = empty,
                               .message = empty,
                               .output = empty,
                               .patience = caller->client_desc.timeout,
                               .heard_at = cairn_net_now()};
    CAIRN_TRY(write_request(&channel->output, caller, branch, error));
    CAIRN_TRY(cairn_http_client_new(&caller->client_desc, &channel->client, error));
    CAIRN_TRY(cairn_http_connect(channel->client, caller->remote.address, error));
    CAIRN_TRY(cairn_http_write(channel->client, cairn_buffer_bytes(&channel->output), error));
    return read_response(channel, error);
}

void cairn_channel_close(cairn_channel *channel) {
    cairn_http_client_free(channel->client);
    cairn_buffer_free(&channel->input);
    cairn_buffer_free(&channel->message);
    cairn_buffer_free(&channel->output);
    *channel = (cairn_channel){0};
}

/* ---- Frames ---- */

static cairn_status send_frame(cairn_channel *channel, unsigned opcode, cairn_bytes payload,
                               cairn_error *error) {
    channel->output.size = 0;
    uint8_t *frame = cairn_buffer_reserve(&channel->output,
                                          CAIRN_FRAME_MAX_HEAD_SIZE + MASK_SIZE + payload.size);
    if (!frame) {
        return CAIRN_FAIL_MEMORY(error);
    }
    uint8_t *mask = frame + cairn_frame_head_put(frame, opcode, payload.size);
    frame[1] |= CAIRN_FRAME_MASKED;
    CAIRN_TRY(cairn_random_bytes(mask, MASK_SIZE, error));
    for (size_t at = 0; at < payload.size; at++) {
        mask[MASK_SIZE + at] = payload.data[at] ^ mask[at % MASK_SIZE];
    }
    size_t size = (size_t)(mask - frame) + MASK_SIZE + payload.size;
    return cairn_http_write(channel->client, cairn_bytes_at(frame, size), error);
}

cairn_status cairn_channel_send(cairn_channel *channel, cairn_bytes message, cairn_error *error) {
    return send_frame(channel, CAIRN_FRAME_BINARY, message, error);
}

/* Handles the frames that have come whole, up to the end of a message. */
static cairn_status take_frames(cairn_channel *channel, cairn_bytes *message, cairn_error *error) {
    const cairn_buffer *input = &channel->input;
    while (!message->size) {
        cairn_bytes rest = {input->data + channel->taken, input->size - channel->taken};
        uint64_t size;
        size_t head_size = cairn_frame_head_read(rest, &size);
        if (head_size && size > CAIRN_MAX_MESSAGE - channel->message.size) {
            return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "it sent a message of over %d bytes",
                              CAIRN_MAX_MESSAGE);
        }
        if (!head_size || size > rest.size - head_size) {
            break;
        }
        cairn_bytes payload = {rest.data + head_size, (size_t)size};
        unsigned opcode = rest.data[0] & CAIRN_FRAME_OPCODE;
        channel->taken += head_size + payload.size;
        if (opcode == CAIRN_FRAME_CLOSE) {
            return CAIRN_FAIL(error, CAIRN_ERROR_IO, "the server closed the connection");
        }
        if (opcode == CAIRN_FRAME_PING) {
            CAIRN_TRY(send_frame(channel, CAIRN_FRAME_PONG, payload, error));
        } else if (opcode < CAIRN_FRAME_CLOSE) {
            cairn_buffer_append(&channel->message, payload.data, payload.size);
            if (rest.data[0] & CAIRN_FRAME_FINAL) {
                *message = cairn_buffer_bytes(&channel->message);
                channel->message.size = 0;
            }
        }
    }
    return cairn_buffer_status(&channel->message, error);
}

/* A connection can die without a word, so a quiet one is asked for a sign of life. */
static cairn_status check_pulse(cairn_channel *channel, int64_t now, cairn_error *error) {
    if (channel->pinged_at && now - channel->pinged_at > channel->patience / 2) {
        return CAIRN_FAIL(error, CAIRN_ERROR_IO, "the server has gone silent");
    }
    if (!channel->pinged_at && now - channel->heard_at > channel->patience / 2) {
        channel->pinged_at = now;
        return send_frame(channel, CAIRN_FRAME_PING, cairn_text("?"), error);
    }
    return CAIRN_OK;
}

cairn_status cairn_channel_receive(cairn_channel *channel, int64_t deadline, cairn_bytes *message,
                                   cairn_error *error) {
    cairn_buffer *input = &channel->input;
    *message = (cairn_bytes){0};
    CAIRN_TRY(take_frames(channel, message, error));
    for (bool is_late = false; !message->size && !is_late;) {
        input->size -= channel->taken;
        memmove(input->data, input->data + channel->taken, input->size);
        channel->taken = 0;
        size_t size = input->size;
        int64_t wait = deadline - cairn_net_now();
        int64_t longest = channel->patience / 4;
        CAIRN_TRY(cairn_http_read(channel->client, wait < longest ? wait : longest, input, error));
        int64_t now = cairn_net_now();
        if (input->size > size) {
            channel->heard_at = now;
            channel->pinged_at = 0;
        }
        CAIRN_TRY(check_pulse(channel, now, error));
        CAIRN_TRY(take_frames(channel, message, error));
        /* Past the deadline it reads on only to finish a frame that is arriving. */
        is_late = now >= deadline && (input->size == size || channel->taken);
    }
    return CAIRN_OK;
}
