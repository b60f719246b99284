"""The client's own WebSocket frames, against a stock server, with and without TLS."""

import json
import random
import signal
import ssl
import subprocess
import threading
import time
from contextlib import ExitStack, suppress

import pytest
from hebbd.address import Address, Locator
from hebbd.channel import Channel
from hebbd.connection import Connection
from hebbd.errors import ConnectionLost, NotFound
from hebbd.pipeline import pipelined
from websockets.exceptions import ConnectionClosed
from websockets.frames import Frame, Opcode
from websockets.sync.server import serve


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("tls") / "localhost.pem"
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost"
    subprocess.run([*command.split(), "-keyout", path, "-out", path], check=True)
    return path


@pytest.fixture(params=["http://127.0.0.1", "https://localhost"])
def address_of(request, certificate, monkeypatch):
    """Starts a server that gives each connection to a handler."""
    tls = None
    if request.param.startswith("https"):
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate)
        tls.num_tickets = 0  # the server's two threads share the socket
        monkeypatch.setenv("WEBSOCKET_CLIENT_CA_BUNDLE", str(certificate))
        monkeypatch.setenv("no_proxy", "localhost")

    def start(handler):
        server = serve(handler, "127.0.0.1", 0, ssl=tls, max_size=None, compression=None)
        threading.Thread(target=servers.enter_context(server).serve_forever, daemon=True).start()
        return Address(f"{request.param}:{server.socket.getsockname()[1]}/", "t")

    with ExitStack() as servers:
        yield start


def reply_to(text):
    return json.dumps({"id": 0, "result": json.loads(text)["params"]})


def test_messages_of_any_length_pass_among_pings_and_in_fragments(address_of):
    def echo(socket):
        for text in socket:
            pong = socket.ping()
            socket.send([text[:1], text[1:]])
            assert pong.wait(60)

    channel = Channel(address_of(echo))
    for length in 2, 124, 125, 126, 127, 65532, 65536, 65537, 1 << 20:
        channel.send(text := b"0123456"[: length % 7] + b"abcdefg" * (length // 7))
        assert channel.receive().rstrip() == text
    assert channel.receive(time.monotonic() + 0.01) is None
    channel.close()


def test_an_attachment_follows_a_nul_in_a_binary_message(address_of):
    def echo(socket):
        for message in socket:
            assert isinstance(message, bytes)
            socket.send(message)

    channel = Channel(address_of(echo))
    for length, words in (1, 0), (2, 1), (3, 31), (4, 100_000):
        attachment = random.Random(0).randbytes(4 * words)
        channel.send(b"1" * length, memoryview(attachment))
        text, rest = channel.receive().split(b"\0", 1)
        assert (text.rstrip(), rest) == (b"1" * length, attachment)
    channel.close()


def test_a_deadline_holds_at_every_byte_and_loses_none(address_of):
    frames = [
        Frame(Opcode.TEXT, b"a" * 126, fin=False),
        Frame(Opcode.PONG, b"between"),
        Frame(Opcode.CONT, b"bc"),
    ]
    stream = b"".join(frame.serialize(mask=False) for frame in frames)

    def trickle(socket):
        for byte, _ in zip(stream, socket, strict=False):
            socket.socket.sendall(bytes([byte]))

    channel = Channel(address_of(trickle))
    for _ in stream[1:]:
        channel.send(b"next")
        assert channel.receive(time.monotonic() + 0.001) is None
    channel.send(b"last")
    assert channel.receive() == b"a" * 126 + b"bc"
    channel.close()


def test_a_proxy_that_pings_an_idle_connection_holds_up_no_call(address_of):
    pinged = threading.Event()

    def answer(socket):
        socket.ping()
        pinged.set()
        socket.send(reply_to(socket.recv(10)))

    address = address_of(answer)
    connection = Connection(Locator.of(address.page, address.token, None), patience=0)
    connection._channel = Channel(address)
    assert pinged.wait(60)
    result = connection.retry(lambda: connection.exchange("m", {"n": 1}), repeatable=False)
    assert (result, connection.disconnects) == ({"n": 1}, 0)
    connection.close()


def test_a_call_that_is_cut_short_leaves_nothing_for_the_next(address_of):
    def answer(socket):
        for text in socket:
            method = json.loads(text)["method"]
            if method == "notified":
                socket.send(json.dumps({"method": "news"}))
            if method in ("interrupted", "dropped"):
                socket.socket.sendall(b"\x81\x7e\x01\x00half")
            if method == "interrupted":
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            elif method == "dropped":
                socket.close_socket()
            else:
                socket.send(reply_to(text))

    def interrupt(_):
        raise KeyboardInterrupt

    # A shell starts its background jobs with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    address = address_of(answer)
    connection = Connection(Locator.of(address.page, address.token, None), patience=0)
    for method, parse, fault in (
        ("interrupted", json.loads, KeyboardInterrupt),
        ("notified", interrupt, KeyboardInterrupt),
        ("dropped", json.loads, ConnectionLost),
    ):
        with pytest.raises(fault):
            connection.exchange(method, {}, parse)
        assert connection.exchange("next", {"after": method}) == {"after": method}
    connection.close()


def numbered_calls(connection, count):
    return pipelined(connection, "m", count, lambda number: ({"n": number}, None))


def answer_to(call):
    return json.dumps({"id": call["id"], "result": call["params"]})


def test_pipelined_calls_overlap_and_outlast_disconnects(address_of):
    received = []

    def answer_two_in_reverse_and_close(socket):
        calls = [json.loads(socket.recv(10)) for _ in range(2)]
        received.extend(call["params"]["n"] for call in calls)
        for call in reversed(calls):
            socket.send(answer_to(call))
        with suppress(ConnectionClosed):
            socket.recv(10)

    address = address_of(answer_two_in_reverse_and_close)
    connection = Connection(Locator.of(address.page, address.token, None), patience=10)
    assert [result["n"] for result in numbered_calls(connection, 6)] == list(range(6))
    assert received == list(range(6)) and connection.disconnects == 2
    connection.close()


def test_pipelined_calls_that_end_early_leave_no_reply_for_the_next_call(address_of):
    def refuse_the_second(socket):
        with suppress(ConnectionClosed):
            for call in map(json.loads, socket):
                error = {"message": "the second", "data": {"kind": "not_found"}}
                refusal = json.dumps({"id": 1, "error": error})
                socket.send(refusal if call["id"] == 1 else answer_to(call))

    address = address_of(refuse_the_second)
    connection = Connection(Locator.of(address.page, address.token, None), patience=0)
    with pytest.raises(NotFound, match="the second"):
        list(numbered_calls(connection, 9))
    assert connection.call("m", {"n": "next"}) == {"n": "next"}
    assert connection.disconnects == 0

    results = numbered_calls(connection, 9)
    next(results)
    with pytest.raises(KeyboardInterrupt):
        results.throw(KeyboardInterrupt)
    assert connection.call("m", {"n": "next"}) == {"n": "next"}
    connection.close()
