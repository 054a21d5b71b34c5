"""Probes of the limits that take a server, a bucket, a compiler, Node or a browser. They answer as probe.c does.

Usage: commands.py WHAT LIMIT SIZE
"""

import contextlib
import http.client
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parents[2]
sys.path[1:1] = [str(ROOT / "tests" / folder) for folder in ("cli", "net", "bucket")]

from harness import CAIRN, ENVIRONMENT
from mock import BUCKET, Mock
from protocol import PATIENCE, Key, Link, connect, decode, encode
from scenarios import variables_for
from team import ADA, TeamTest, environment

PROBES = {}
OK = ("ok", "")
SLICE_SIZE = 2 << 20


def probe(what):
    return lambda function: PROBES.setdefault(what, function)


def answered(status, reply):
    return OK if status == 200 else (status, reply)


def command(team, *words, later_failure=None, **variables):
    """A refusal must leave the repository as it was."""
    before = team.head("hub.repo")
    variables = {**environment(ADA), **variables}
    run = subprocess.run([CAIRN, *words], cwd=team.folder, env=variables, capture_output=True, text=True)
    team.assertIn(run.returncode, (0, 2), run.stderr)
    team.assertEqual(team.head("hub.repo"), before)
    if run.returncode == 0 or (later_failure and later_failure in run.stderr):
        return OK
    return "refused", run.stderr


def post(team, route, request):
    team.serve()
    before = team.read("hub.repo")
    status, reply = team.client(ADA).post(route, request)
    if status != 200:
        team.assertEqual(team.read("hub.repo"), before)
    return answered(status, reply)


def start_of_upload(size, name=b""):
    return {"pack": b"a", "part": {"of": Link.to(name, 0x55), "size": size, "offset": 0}}


def compiles(team, code):
    team.write("probe.c", f"#include <cairn/cairn.h>\n{code}\n")
    words = [os.environ.get("CC", "cc"), "-std=c11", "-Werror", "-fsyntax-only", f"-I{ROOT}/include", "probe.c"]
    return ("refused", "") if subprocess.run(words, cwd=team.folder, capture_output=True).returncode else OK


def in_node(program, folder=None):
    """The program prints only a refusal."""
    words = ["node", "--input-type=module", "-e", program]
    told = subprocess.run(words, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout
    return ("refused", told) if told else OK


@probe("Members in one `CAIRN_DESCRIBE_STRUCT`")
def described_members(team, size):
    fields = "".join(f"float m{i};" for i in range(size))
    members = "".join(f", (f32, m{i})" for i in range(size))
    return compiles(team, f"typedef struct Wide {{{fields}}} Wide;\nCAIRN_DESCRIBE_STRUCT(Wide{members});")


@probe("Terms in a query's descriptor")
def terms(team, size):
    """That so many also work is among the tests of queries."""
    return compiles(team, f"cairn_query_desc desc = {{.terms = {{{'{.component = 1},' * size}}}}};")


@probe("The budget of depth")
def depth_in_typescript(team, size):
    program = f"""
        import {{ Cairn }} from "{(ROOT / "js/dist/index.js").as_uri()}";
        const world = (await Cairn.load()).world();
        try {{
          world.run("deep.flecs", "a {{}}", {{ budgets: {{ depth: {size} }} }});
        }} catch (error) {{
          console.log(error.message);
        }}"""
    return in_node(program)


# ---- The server ----


def start(team, *words, **variables):
    """A server on loopback, with its defaults."""
    with patch.dict(ENVIRONMENT, variables):
        team.url = team.start(ADA, *words, "--listen", "127.0.0.1:0").stdout.readline().strip()
    return urlsplit(team.url)


def start_with_stopped_clock(team, *words):
    return start(team, *words, LD_PRELOAD=os.environ["STOPPED_CLOCK"])


def ask(team, url, method, path, body=None, **headers):
    """The connection stays open."""
    connection = http.client.HTTPConnection(url.netloc, timeout=PATIENCE)
    team.addCleanup(connection.close)
    connection.request(method, path, body, headers)
    reply = connection.getresponse()
    return answered(reply.status, reply.read().decode())


@probe("Connections, by default")
def connections(team, size):
    url = start_with_stopped_clock(team, "serve", "hub.repo")
    for _ in range(size - size // 4 - 1):
        team.assertEqual(team.client(ADA).post("/v1/blocks/lacks", {"ids": []})[0], 200)
    return ask(team, url, "GET", "/health")[0], ""


@probe("Requests a second for a key, by default")
def request_rate(team, size):
    start_with_stopped_clock(team, "serve", "hub.repo")
    client = team.client(ADA)
    answers = [answered(*client.post("/v1/blocks/lacks", {"ids": []})) for _ in range(2 * size - team.is_past)]
    team.assertEqual(set(answers[:-1]), {OK})
    return answers[-1]


@probe("Ephemeral values a second from a listener, each 4 KiB counting as one more")
def value_rate(team, size):
    start_with_stopped_clock(team, "serve", "hub.repo")
    witness, sender = team.listen(ADA), team.listen(ADA)
    team.assertEqual(witness.receive()["type"], "joined")
    for number in range(2 * size - team.is_past):
        sender.send(encode(number))
        team.assertEqual(witness.receive()["value"], encode(number))
    return ("held", "") if "paused for 4 ms" in team.log() else OK


@probe("Connections that `--max connections` allows")
def most_connections(team, size):
    if team.is_past:
        return command(team, "serve", "hub.repo", "--listen", "127.0.0.1:0", "--max", f"connections={size}")
    team.serve(connections=size)
    return answered(*team.client(ADA).post("/v1/blocks/lacks", {"ids": []}))


@probe("A request's headers")
def headers(team, size):
    with connect(team.serve()) as connection:
        connection.sendall(b"GET /health HTTP/1.1\r\nHost: 127.0.0.1\r\nX: ".ljust(size - 4, b"x") + b"\r\n\r\n")
        return answered(int(connection.recv(100).split()[1]), "")


@probe("A request's body, packed or unpacked")
def body(team, size):
    def request(length):
        return encode({"blocks": [[Link.to(bytes(length), 0x55), bytes(length)]]})

    return post(team, "/v1/blocks/put", request(2 * size - len(request(size))))


@probe("Ids in a request")
def ids(team, size):
    return post(team, "/v1/blocks/lacks", {"ids": [Link.to(b"%d" % i, 0x55) for i in range(size)]})


@probe("A pushed change")
def pushed_change(team, size):
    """Its pack may have a slice more."""
    return post(team, "/v1/push", start_of_upload(size + SLICE_SIZE))


@probe("The snapshot that starts an empty repository")
def first_snapshot(team, size):
    (team.folder / "hub.repo").unlink()
    team.by(ADA, "init", "hub.repo")
    return post(team, "/v1/push", start_of_upload(size))


@probe("Uploads in slices at once")
def uploads(team, size):
    keys = [Key(f"uploader {i}") for i in range(size)]
    for key in keys:
        team.grant(key, "write")
    team.serve("--max", "timeout-ms=600000")
    answers = [answered(*team.client(key).post("/v1/push", start_of_upload(9, key.actor))) for key in keys]
    team.assertEqual(answers[:-1], [OK] * (size - 1))
    return answers[-1]


@probe("An Ephemeral value")
def ephemeral_value(team, size):
    team.serve()
    witness, sender = team.listen(ADA), team.listen(ADA)
    value = encode(bytes(size - 3))
    sender.send(value)
    team.assertEqual(witness.receive()["type"], "joined")
    event = witness.receive()
    if event["type"] == "left":
        return "dropped", ""
    team.assertEqual(event["value"], value)
    return OK


@probe("A body without the token")
def untrusted_body(team, size):
    sent = b"" if team.is_past else b"{}".ljust(size)
    return ask(team, start(team, "inspect", "world.flecs"), "POST", "/api/root", sent, **{"Content-Length": size})


@probe("Connections to the inspector")
def inspector_connections(team, size):
    url = start(team, "inspect", "world.flecs")
    answers = [ask(team, url, "GET", f"/api/root?{url.query}") for _ in range(size - size // 4)]
    team.assertEqual(set(answers[:-1]), {OK})
    return answers[-1][0], ""


@probe("A file that the page gives to a blob")
def blob_file(team, size):
    url = start(team, "inspect", ROOT / "tests/inspector/kinds.flecs", "-o", "out.car")
    program = f"""
        import {{ chromium }} from "@playwright/test";
        const browser = await chromium.launch({{
          executablePath: "{shutil.which(os.environ.get("CHROMIUM", "chromium"))}",
          args: ["--disable-gpu", "--disable-quic"],
        }});
        const page = await browser.newPage();
        page.setDefaultTimeout(180_000);
        const button = (name) => page.getByRole("button", {{ name, exact: true }});
        await page.goto("{url.geturl()}");
        await page.getByRole("treeitem", {{ name: "tug", exact: true }}).click();
        const chooser = page.waitForEvent("filechooser");
        await button("Choose a file for chart").click();
        await (await chooser).setFiles("{team.folder / team.write("chart", "c" * size)}");
        const refusal = page.getByText("at most");
        await button("Clear chart").or(refusal).waitFor();
        process.stdout.write((await refusal.allInnerTexts()).join());
        await browser.close();"""
    return in_node(program, ROOT / "inspector")


# ---- Its clients ----


@contextlib.contextmanager
def serving_fetches(fetch):
    """Gives the URL of a server that answers each fetch as told, and takes whatever is pushed."""
    replies = {
        "/v1/challenge": lambda: encode({"challenge": bytes(32)}),
        "/v1/fetch": fetch,
        "/v1/push": lambda: encode({"refused": []}),
    }

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def log_message(self, *_):
            pass

        def answer(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = replies[self.path]()
            self.send_response(200)
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                self.wfile.write(reply)

        do_GET = do_POST = answer

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def sync_with_fetches(team, fetch, **options):
    with serving_fetches(fetch) as url:
        return command(team, "sync", "hub.repo", url, **options)


def fetched(**changes):
    return encode({"left": 0, "pack": b"", "heads": [], "known": [], "reached": [], **changes})


@probe("A reply")
def reply_size(team, size):
    return sync_with_fetches(team, lambda: bytes(size), later_failure="expected a map")


@probe("A pack from a server")
def pack_size(team, size):
    return sync_with_fetches(team, lambda: fetched(**start_of_upload(size)), later_failure="not asked for")


@probe("A pack from a server, in TypeScript")
def pack_size_in_typescript(team, size):
    """Once the first slice is taken, the server has no pack after all."""
    replies = iter([fetched(**start_of_upload(size))])
    with serving_fetches(lambda: next(replies, fetched())) as url:
        program = f"""
            import {{ Cairn, History, Key, Remote }} from "{(ROOT / "js/dist/history/index.js").as_uri()}";
            const key = await Key.open();
            const history = new History((await Cairn.load()).world(), {{ key }});
            history.commit();
            await new Remote("{url}", key).sync(history).catch((error) => console.log(error.message));"""
        outcome = in_node(program)
    team.assertIsNone(next(replies, None))
    return outcome


@probe("Packs in a row with nothing new")
def fruitless_packs(team, size):
    left = iter(range(size - 1, 0, -1))
    return sync_with_fetches(team, lambda: fetched(left=next(left, 0)))


# ---- Buckets ----


def bucket(team):
    mock = Mock()
    team.addCleanup(mock.stop)
    return mock


def sync_with_bucket(team, mock, prefix="team", **options):
    return command(team, "sync", "hub.repo", f"s3://{BUCKET}/{prefix}", **options, **variables_for(mock.url))


@probe("A prefix")
def prefix_size(team, size):
    return sync_with_bucket(team, bucket(team), "p" * size)


@probe("A head or a record")
def head_size(team, size):
    mock = bucket(team)
    team.assertEqual(sync_with_bucket(team, mock), OK)
    head = next(key for key in mock.objects if "/heads/" in key)
    mock.objects[head[:-32] + "0" * 32] = bytes(size)
    return sync_with_bucket(team, mock, later_failure="expected a map")


@probe("The heads and records that one sync reads")
def survey_size(team, size):
    mock = bucket(team)
    team.assertEqual(sync_with_bucket(team, mock), OK)
    head = next(key for key in mock.objects if "/heads/" in key)
    largest = bytes(4 << 20)
    count, rest = divmod(size - len(mock.objects[head]), len(largest))
    for number, content in enumerate([largest] * count + [bytes(rest)]):
        mock.objects[f"{head[:-32]}{number:032x}"] = content
    with patch("mock.PAGE_SIZE", 1000):
        return sync_with_bucket(team, mock, later_failure="expected a map")


@probe("A pack in a bucket")
def bucket_pack_size(team, size):
    mock = bucket(team)
    team.assertEqual(sync_with_bucket(team, mock), OK)
    pack = bytes(1 << 20)
    record = encode({"pack": Link.to(pack, 0x55), "size": size, "parents": []})
    mock.objects[f"team/packs/{Link.to(pack, 0x55).text()}"] = pack
    mock.objects[f"team/records/{Link.to(record).text()}"] = record
    key = next(key for key in mock.objects if "/heads/" in key)
    head = decode(mock.objects[key])
    head["latest"].update(record=Link.to(record), reached=[Link.to(b"unknown")], clock=head["latest"]["clock"] + 1)
    mock.objects[key[:-32] + "0" * 32] = encode(head)
    return sync_with_bucket(team, mock, later_failure="does not unpack")


@probe("Pages in the listing of heads")
def pages(team, size):
    mock = bucket(team)
    page = b"<IsTruncated>true</IsTruncated><NextContinuationToken>YQ==</NextContinuationToken>"
    page = b"<ListBucketResult>" + page + b"</ListBucketResult>"
    faults = iter([(200, page)] * (size - 1))
    mock.fault = lambda method, key: None if key else next(faults, None)
    return sync_with_bucket(team, mock)


@probe("A page of that listing")
def page_size(team, size):
    mock = bucket(team)
    page = b"<ListBucketResult>", b"</ListBucketResult>"
    page = (b" " * (size - len(b"".join(page)))).join(page)
    mock.fault = lambda method, key: None if key else (200, page)
    return sync_with_bucket(team, mock)


def main(what, limit, size):
    team = TeamTest()
    team.is_past = int(size) > int(limit)
    team.setUp()
    try:
        status, message = PROBES[what](team, int(size))
    finally:
        is_clean = team.doCleanups()
    print("outcome", status, " ".join(message.split()), sep="\t")
    return not is_clean


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
