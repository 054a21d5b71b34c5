"""A client written from docs/protocol.md and the RFCs, which shares no code with the server."""

import base64
import hashlib
import http.client
import socket
from urllib.parse import urlsplit

PATIENCE = 60


class Link(bytes):
    """A binary CID."""

    @classmethod
    def to(cls, block, codec=0x71):
        return cls(bytes([1, codec, 0x12, 32]) + hashlib.sha256(block).digest())

    def text(self):
        return "b" + base64.b32encode(self).decode().lower().rstrip("=")


def head(major, number):
    if number < 24:
        return bytes([major << 5 | number])
    width = next(width for width in range(4) if number < 1 << (8 << width))
    return bytes([major << 5 | 24 + width]) + number.to_bytes(1 << width, "big")


def encode(value):
    if isinstance(value, bool):
        return b"\xf5" if value else b"\xf4"
    if isinstance(value, int):
        return head(0, value)
    if isinstance(value, Link):
        return b"\xd8\x2a" + encode(b"\0" + value)
    if isinstance(value, bytes):
        return head(2, len(value)) + value
    if isinstance(value, str):
        return head(3, len(value.encode())) + value.encode()
    if isinstance(value, list):
        return head(4, len(value)) + b"".join(map(encode, value))
    return head(5, len(value)) + b"".join(sorted(encode(k) + encode(v) for k, v in value.items()))


def decode_at(data, at):
    major, number = divmod(data[at], 32)
    at += 1
    if major == 7:
        return {20: False, 21: True, 22: None}[number], at
    if number >= 24:
        size = 1 << number - 24
        number, at = int.from_bytes(data[at : at + size], "big"), at + size
    if major == 0:
        return number, at
    if major in (2, 3):
        content = data[at : at + number]
        return (content if major == 2 else content.decode()), at + number
    items = []
    for _ in range({4: number, 5: 2 * number, 6: 1}[major]):
        item, at = decode_at(data, at)
        items.append(item)
    if major == 6:
        return Link(items[0][1:]), at
    return (items if major == 4 else dict(zip(items[::2], items[1::2]))), at


def decode(data):
    value, end = decode_at(data, 0)
    assert end == len(data)
    return value


# Ed25519 by RFC 8032, on points in projective coordinates. It is for tests: it leaks by timing.
P = 2**255 - 19
ORDER = 2**252 + 27742317777372353535851937790883648493
D = -121665 * pow(121666, -1, P) % P
BASE_X = 15112221349535400772501151409588531511454012693041857206046113283949847762202


def add(one, other):
    (x1, y1, z1), (x2, y2, z2) = one, other
    zz, xx, yy = z1 * z2 % P, x1 * x2 % P, y1 * y2 % P
    twist = D * xx * yy % P
    less, more = (zz * zz - twist) % P, (zz * zz + twist) % P
    return zz * less * (x1 * y2 + y1 * x2) % P, zz * more * (yy + xx) % P, less * more % P


DOUBLINGS = [(BASE_X, 4 * pow(5, -1, P) % P, 1)]
while len(DOUBLINGS) < 255:
    DOUBLINGS.append(add(DOUBLINGS[-1], DOUBLINGS[-1]))


def times_base(scalar):
    point = (0, 1, 1)
    for bit, doubling in enumerate(DOUBLINGS):
        point = add(point, doubling) if scalar >> bit & 1 else point
    x, y = (coordinate * pow(point[2], -1, P) % P for coordinate in point[:2])
    return (y | (x & 1) << 255).to_bytes(32, "little")


def hash_to_scalar(data):
    return int.from_bytes(hashlib.sha512(data).digest(), "little") % ORDER


class Key:
    def __init__(self, name):
        self.name = name
        self.seed = hashlib.sha256(name.encode()).digest()
        digest = hashlib.sha512(self.seed).digest()
        self.scalar = int.from_bytes(digest[:32], "little") & (2**254 - 8) | 2**254
        self.salt = digest[32:]
        self.actor = times_base(self.scalar)

    def pem(self):
        body = base64.b64encode(bytes.fromhex("302e020100300506032b657004220420") + self.seed)
        return f"-----BEGIN PRIVATE KEY-----\n{body.decode()}\n-----END PRIVATE KEY-----\n"

    def sign(self, domain, subject):
        message = domain.encode() + b"\0" + subject
        nonce = hash_to_scalar(self.salt + message)
        commitment = times_base(nonce)
        answer = (nonce + hash_to_scalar(commitment + self.actor + message) * self.scalar) % ORDER
        signature = commitment + answer.to_bytes(32, "little")
        return encode(
            {"actor": self.actor, "domain": domain, "subject": subject, "signature": signature}
        )


def connect(url):
    return socket.create_connection((urlsplit(url).hostname, urlsplit(url).port), PATIENCE)


class Client:
    def __init__(self, url, key):
        self.url, self.key, self.count = url, key, 0
        self.connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=PATIENCE)
        self.challenge = decode(self.send("GET", "/v1/challenge")[1])["challenge"]

    def send(self, method, route, body=None, **headers):
        self.connection.request(method, route, body, headers)
        self.response = self.connection.getresponse()
        return self.response.status, self.response.read()

    def prove(self, route, body, domain="cairn/request/1", **changes):
        self.count += 1
        claim = {
            "body": Link.to(body, 0x55),
            "host": urlsplit(self.url).hostname,
            "count": self.count,
            "route": route,
            "challenge": self.challenge,
        }
        block = encode({**claim, **changes})
        return (block + self.key.sign(domain, Link.to(block))).hex()

    def post(self, route, request, proof=None, **headers):
        """The status, with the reply or else the reason."""
        body = request if isinstance(request, bytes) else encode(request)
        proof = proof or self.prove(route, body)
        status, reply = self.send("POST", route, body, Authorization=f"Cairn {proof}", **headers)
        return status, decode(reply) if status == 200 else reply.decode()


class WebSocket:
    def __init__(self, client):
        self.socket = connect(client.url)
        self.socket.sendall(
            f"GET /v1/listen?proof={client.prove('/v1/listen', b'')} HTTP/1.1\r\n"
            f"Host: {urlsplit(client.url).netloc}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
            "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode()
        )
        self.stream = self.socket.makefile("rb")
        self.status = int(self.stream.readline().split()[1])
        while self.stream.readline().strip():
            pass

    def close(self):
        self.stream.close()
        self.socket.close()

    def send(self, payload, first=0x82, size=None):
        size = len(payload) if size is None else size
        self.socket.sendall(bytes([first, 0xFF]) + size.to_bytes(8, "big") + bytes(4) + payload)

    def receive(self):
        """The next event, or None once the connection is closed. It answers no ping."""
        try:
            while len(start := self.stream.read(2)) == 2:
                size = start[1]
                if size >= 126:
                    size = int.from_bytes(self.stream.read(2 if size == 126 else 8), "big")
                payload = self.stream.read(size)
                if start[0] == 0x82 and len(payload) == size:
                    return decode(payload)
        except ConnectionError:
            pass
        return None
