"""HTTP as real clients speak it, the Origin check, and the listener's address."""

import json
import socket
import subprocess
from pathlib import Path

import pytest
from wire import BEARER, TOKEN, UPGRADE, WIRE_SERVER, Wire, call, encode, frame, head, post

FRIEND = "https://friend.example"
SUBTRACT = call("subtract", minuend=42, subtrahend=23)
NINETEEN = {"jsonrpc": "2.0", "id": 1, "result": 19}


@pytest.fixture(scope="module")
def wire():
    with Wire(FRIEND, "http://localhost:5173/") as wire:
        yield wire


def chunked(body, size):
    pieces = [body[at : at + size] for at in range(0, len(body), size)]
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces) + b"0\r\n"


def kind(body):
    reply = json.loads(body)
    return reply["error"]["data"]["kind"]


def test_pipelined_requests_are_answered_in_order(wire):
    with wire.raw() as raw:
        raw.send(post(call("sleep", id=0, milliseconds=20)) + post(call("spin", id=...)))
        raw.send(head("HEAD", "/", {}) + head("GET", "/zeros", {}) + head("GET", "/no", {}))
        raw.send(b"".join(post(call("echo", value=i)) for i in range(200)))
        raw.socket.shutdown(socket.SHUT_WR)
        assert json.loads(raw.response()[2])["id"] == 0
        assert raw.response()[0] == 204
        assert raw.response(has_body=False)[1]["Content-Length"] == "11"
        assert raw.response()[2] == bytes(3 << 20)
        assert raw.response()[0] == 404
        assert [json.loads(raw.response()[2])["result"] for _ in range(200)] == list(range(200))
        assert raw.is_closed()


def test_a_request_may_be_cut_anywhere(wire):
    headers = {"X-Empty": "", "authorization": f"bearer  {TOKEN} ", "Transfer-Encoding": "chunked"}
    request = head("POST", "/rpc?x=1", headers) + chunked(encode(SUBTRACT), 16)
    request += b"Origin: null\r\n\r\n"  # a trailer, which is no header
    with wire.raw() as raw, wire.client() as other:
        for cut in range(1, len(request)):
            raw.send(request[:cut])
            other.call("spin")  # the server reads the first part meanwhile
            raw.send(request[cut:])
            assert json.loads(raw.response()[2]) == NINETEEN


def test_expect_is_answered_before_the_body_is_sent(wire):
    body = encode(SUBTRACT)
    with wire.raw() as raw:
        expect = {"Expect": "100-continue", "Content-Length": len(body)}
        raw.send(head("POST", "/rpc", BEARER | expect))
        assert raw.response()[0] == 100
        raw.send(body)
        assert json.loads(raw.response()[2]) == NINETEEN
        raw.send(head("POST", "/rpc", BEARER | expect | {"Content-Length": 1 << 40}))
        assert raw.response()[0] == 413 and raw.is_closed()


def test_a_connection_closes_when_the_client_asks(wire):
    for request in (
        b"GET /healthz HTTP/1.0\r\n\r\n",
        head("GET", "/healthz", {"Connection": "close"}),
    ):
        with wire.raw() as raw:
            raw.send(request + request)
            assert raw.response()[::2] == (200, b"ok\n") and raw.is_closed()


REFUSALS = [
    (post(SUBTRACT, {}), 401, "unauthorized"),
    (post(call("spin", id=...), {}), 401, "unauthorized"),
    (post(SUBTRACT, {"Authorization": "Bearer wrong"}), 401, "unauthorized"),
    (post(bytes(1 << 20), {}), 401, "unauthorized"),
    (head("GET", "/rpc", UPGRADE | {"Authorization": "Bearer wrong"}), 401, "unauthorized"),
    (head("GET", "/metrics", {}), 401, "unauthorized"),
    (head("GET", "/metrics", {"Authorization": "Bearer member"}), 403, "unauthorized"),
    (head("GET", "/../etc/passwd", {}), 404, "invalid_request"),
    (head("GET", "/rpc/", UPGRADE), 404, "invalid_request"),
    (head("GET", "/rpc", {}), 405, "invalid_request"),
    (post(SUBTRACT).replace(b"/rpc", b"/"), 405, "invalid_request"),
    (head("POST", "/rpc", BEARER | {"Content-Length": (32 << 20) + 1}), 413, "limit"),
    (head("GET", "/rpc", UPGRADE | {"Sec-WebSocket-Version": "8"}), 426, "invalid_request"),
    (head("GET", "/rpc", UPGRADE | {"Sec-WebSocket-Key": "x"}), 400, "invalid_request"),
    (head("GET", "/" + "x" * 5000, {}), 404, "invalid_request"),
    (head("GET", "/", {"Host": "x" * 5000}), 431, "limit"),
    (b"GET / HTTP/1.1\r\n\r\n", 400, "invalid_request"),
    (post(SUBTRACT).replace(b"Host: h\r\n", b""), 400, "invalid_request"),
    (post(SUBTRACT, {"Authorization": f"Bearer {TOKEN}" + "x" * 5000}), 401, "unauthorized"),
    (head("GET", "/", {"Cookie": "x" * 100_000}), 431, "limit"),
    (head("GET", "/", {"Origin": "http://h", "origin": FRIEND}), 400, "invalid_request"),
    (post(b"0\r\n\r\n", BEARER | {"Transfer-Encoding": "chunked"}), 400, "invalid_request"),
    (
        head("POST", "/rpc", BEARER | {"Transfer-Encoding": "chunked"}) + b"z",
        400,
        "invalid_request",
    ),
    (b"\x16\x03\x01\x02\x00", 400, "invalid_request"),
]


def test_refusals_have_a_status_and_a_json_rpc_body(wire):
    for request, expected_status, expected_kind in REFUSALS:
        status, headers, body = wire.exchange(request)
        assert (status, kind(body)) == (expected_status, expected_kind), request[:200]
        assert ("WWW-Authenticate" in headers) == (status == 401)
        assert ("Allow" in headers) == (status == 405)


def test_an_endless_chunked_body_is_refused(wire):
    request = head("POST", "/rpc", BEARER | {"Transfer-Encoding": "chunked"})
    assert wire.exchange(request + chunked(bytes(33 << 20), 1 << 20))[0] == 413


def test_an_upgrade_survives_large_cookies_and_an_early_frame(wire):
    extras = {"Cookie": "x" * 20_000, "Sec-WebSocket-Extensions": "permessage-deflate"}
    with wire.raw() as raw:
        raw.send(post(SUBTRACT) + head("GET", "/rpc", UPGRADE | BEARER | extras) + frame(SUBTRACT))
        assert raw.response()[0] == 200
        status, headers, _ = raw.response()
        assert (status, headers["Sec-WebSocket-Accept"]) == (101, "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=")
        assert raw.message() == NINETEEN


ORIGINS = [
    ({"Host": "127.0.0.1:4322", "Origin": "http://127.0.0.1:4322"}, True),
    ({"Host": "[::1]:4322", "Origin": "http://[::1]:4322"}, True),
    ({"Host": "Lab.example:443", "Origin": "https://lab.example"}, True),
    ({"X-Forwarded-Host": "lab.example, inner", "Origin": "https://lab.example"}, True),
    ({"Origin": FRIEND}, True),
    ({"Origin": "http://localhost:5173"}, True),
    ({"Origin": "http://friend.example"}, False),
    ({"Origin": FRIEND + ":8443"}, False),
    ({"Origin": FRIEND + ".evil.example"}, False),
    ({"Host": "127.0.0.1:4322", "Origin": "http://127.0.0.1:8888"}, False),
    ({"Host": "lab.example", "Origin": "https://evil.example/lab.example"}, False),
    ({"Host": "null", "Origin": "null"}, False),
    ({"Host": "", "Origin": "http://"}, False),
    ({"Origin": ""}, False),
]


def test_foreign_origins_are_refused_even_with_a_token(wire):
    for headers, is_allowed in ORIGINS:
        upgraded = wire.exchange(head("GET", "/rpc", UPGRADE | BEARER | headers))[0]
        posted = wire.exchange(post(SUBTRACT, BEARER | headers))[0]
        assert (upgraded, posted) == ((101, 200) if is_allowed else (403, 403)), headers


def test_only_a_configured_origin_may_read_responses(wire):
    status, headers, _ = wire.exchange(head("OPTIONS", "/rpc", {"Origin": FRIEND}))
    assert (status, headers["Access-Control-Allow-Origin"]) == (204, FRIEND)
    assert "Authorization" in headers["Access-Control-Allow-Headers"]
    refused = wire.exchange(post(SUBTRACT, {"Origin": FRIEND}))
    assert (refused[0], refused[1]["Access-Control-Allow-Origin"]) == (401, FRIEND)
    status, headers, _ = wire.exchange(head("OPTIONS", "/rpc", {"Origin": "https://evil.example"}))
    assert (status, headers["Access-Control-Allow-Origin"]) == (403, None)


def test_resources_are_tagged_compressed_and_locked_down(wire):
    def get(**headers):
        return wire.exchange(
            head("GET", "/?a", {k.replace("_", "-"): v for k, v in headers.items()})
        )

    status, headers, body = get(Accept_Encoding="br, gzip;q=0")
    assert (status, body, headers["Content-Encoding"]) == (200, b"<p>page</p>", None)
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    assert get(If_None_Match=f'"other", W/{headers["ETag"]}')[::2] == (304, b"")
    status, squeezed, body = get(Accept_Encoding="deflate, gzip", If_None_Match=headers["ETag"])
    assert (status, body, squeezed["Content-Encoding"]) == (200, b"squeezed", "gzip")
    assert wire.exchange(head("GET", "http://h/healthz", {}))[0] == 200


def test_metrics_are_made_on_request(wire):
    spins = json.loads(wire.exchange(post(call("spin")))[2])["result"]
    assert wire.exchange(head("GET", "/metrics", BEARER))[2] == b"spins %d\n" % spins


NODE = """const [url, body] = process.argv.slice(1);
const headers = { Authorization: "Bearer secret" };
(async () => {
  for (const _ of [1, 2]) {
    console.log(await (await fetch(url, { method: "POST", headers, body })).text());
  }
})();"""
JAVA = """import java.net.URI; import java.net.http.*;
class Post { public static void main(String[] arguments) throws Exception {
  var client = HttpClient.newHttpClient();
  var request = HttpRequest.newBuilder(URI.create(arguments[0]))
      .header("Authorization", "Bearer secret")
      .POST(HttpRequest.BodyPublishers.ofString(arguments[1])).build();
  for (int i = 0; i < 2; i++)
    System.out.println(client.send(request, HttpResponse.BodyHandlers.ofString()).body());
} }"""


@pytest.mark.parametrize(
    "program",
    [
        "curl",
        "curl --http2",
        "curl -HTransfer-Encoding:chunked",
        "curl -HExpect:100-continue",
        "node",
        pytest.param("java", marks=pytest.mark.heavy),
    ],
)
def test_stock_clients_can_post_twice(wire, program, tmp_path):
    url, body = wire.url + "rpc", json.dumps(SUBTRACT)
    (tmp_path / "Post.java").write_text(JAVA)
    curl = [*program.split(), "-sS", "--noproxy", "*", "--oauth2-bearer", TOKEN, "-w", "\n"]
    command = {
        "node": ["node", "-e", NODE, url, body],
        "java": ["java", tmp_path / "Post.java", url, body],
    }.get(program, [*curl, "-d", body, url, url])
    output = subprocess.run(command, capture_output=True, check=True, timeout=60).stdout
    assert [json.loads(line) for line in output.splitlines()] == [NINETEEN] * 2


def test_it_listens_on_the_address_given_and_no_other(wire):
    tables = Path("/proc/net/tcp").read_text().splitlines()[1:]
    local = [row.split()[1] for row in tables if row.split()[3] == "0A"]
    port = f":{wire.address[1]:04X}"
    assert [address for address in local if address.endswith(port)] == ["0100007F" + port]


def test_a_bad_address_or_origin_is_explained(wire):
    for listen, origins, words in [
        ("4322", [], "give HOST:PORT"),
        ("127.0.0.1:70000", [], "give HOST:PORT"),
        ("::1:4322", [], "give HOST:PORT"),
        (f"127.0.0.1:{wire.address[1]}", [], "address already in use"),
        ("127.0.0.1:0", ["lab.example"], "is not an origin"),
        ("127.0.0.1:0", ["https://lab.example/sim"], "is not an origin"),
        ("127.0.0.1:0", ["null"], "is not an origin"),
    ]:
        command = [WIRE_SERVER, listen, *"0000", *origins]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
        assert done.returncode == 1 and words in done.stderr and done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    "path, headers",
    [
        ("/", {"Authorization": "Negotiate " + "YII" * 16000}),
        ("/?next=" + "x" * 8000, {}),
        ("/", {"If-None-Match": ", ".join(f'"{i}"' for i in range(2000))}),
        ("/", {"X-Forwarded-Host": "proxy.example, " * 400 + "h"}),
    ],
    ids=["ticket", "query", "tags", "proxies"],
)
def test_what_a_proxy_adds_to_a_request_may_be_long(wire, path, headers):
    assert wire.exchange(head("GET", path, headers))[0] == 200


def test_only_http_1_0_may_leave_out_the_host(wire):
    assert wire.exchange(b"GET /healthz HTTP/1.0\r\n\r\n")[0] == 200
