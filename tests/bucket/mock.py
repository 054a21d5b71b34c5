"""An S3 server on loopback that checks signatures, lists two keys a page and fails when told to."""

import base64
import hashlib
import hmac
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote
from xml.sax.saxutils import escape

BUCKET = "worlds"
ACCESS_KEY = "test-access"
SECRET_KEY = "test/secret+key"
PAGE_SIZE = 2
AUTHORIZATION = re.compile(r"AWS4-HMAC-SHA256 Credential=([^/]+)/(\S+), ?SignedHeaders=(\S+), ?Signature=(\w+)")


def complaint(status, code):
    return status, f"<Error><Code>{code}</Code><Message>As &amp; asked</Message></Error>".encode()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def log_message(self, *_):
        pass

    def handle_expect_100(self):
        super().handle_expect_100()
        self.wfile.flush()
        return True

    def is_signed(self, path, query, body):
        """Signature Version 4, worked out from the request as it arrived."""
        match = AUTHORIZATION.fullmatch(self.headers.get("Authorization", ""))
        digest = hashlib.sha256(body).hexdigest()
        if not match or self.headers["x-amz-content-sha256"] != digest:
            return False
        access, scope, names, signature = match.groups()
        required = {"host", *(name.lower() for name in self.headers if name.lower().startswith("x-amz-"))}
        if not required <= set(names.split(";")) <= {name.lower() for name in self.headers}:
            return False
        request = [
            self.command,
            quote(path),
            "&".join(f"{quote(name, safe='')}={quote(value, safe='')}" for name, value in sorted(query.items())),
            "".join(f"{name}:{self.headers[name]}\n" for name in names.split(";")),
            names,
            digest,
        ]
        hashed = hashlib.sha256("\n".join(request).encode()).hexdigest()
        key = f"AWS4{SECRET_KEY}".encode()
        for step in [*scope.split("/"), f"AWS4-HMAC-SHA256\n{self.headers['x-amz-date']}\n{scope}\n{hashed}"]:
            key = hmac.digest(key, step.encode(), "sha256")
        return access == ACCESS_KEY and key.hex() == signature

    def page(self, query):
        after = base64.b64decode(query.get("continuation-token", "")).decode()
        keys = sorted(key for key in list(self.server.objects) if key.startswith(query["prefix"]) and key > after)
        parts = [f"<Contents><Key>{escape(key)}</Key></Contents>" for key in keys[:PAGE_SIZE]]
        parts.append(f"<IsTruncated>{str(len(keys) > PAGE_SIZE).lower()}</IsTruncated>")
        if len(keys) > PAGE_SIZE:
            token = base64.b64encode(keys[PAGE_SIZE - 1].encode()).decode()
            parts.append(f"<NextContinuationToken>{token}</NextContinuationToken>")
        return 200, f'<ListBucketResult xmlns="urn:s3">{"".join(parts)}</ListBucketResult>'.encode()

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path, _, query = self.path.partition("?")
        path, query = unquote(path), dict(parse_qsl(query))
        _, bucket, key = path.split("/", 2)
        self.server.requests.append((self.command, key, self.headers))
        if fault := self.server.fault(self.command, key):
            return fault
        if not self.is_signed(path, query, body):
            return complaint(403, "SignatureDoesNotMatch")
        if bucket != BUCKET:
            return complaint(404, "NoSuchBucket")
        if self.command == "PUT":
            self.server.objects[key] = body
            return 200, b""
        if not key:
            return self.page(query)
        return (200, self.server.objects[key]) if key in self.server.objects else complaint(404, "NoSuchKey")

    def respond(self):
        status, body = self.answer()
        if not status:
            self.close_connection = True
            return
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    do_GET = do_HEAD = do_PUT = respond


class Mock(ThreadingHTTPServer):
    """`fault` may give a status and a body in place of the answer. A status of zero hangs up."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.objects = {}
        self.requests = []
        self.fault = lambda method, key: None
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()
