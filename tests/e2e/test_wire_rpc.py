"""JSON-RPC 2.0 over both transports: the specification's cases, then order and limits."""

import json

import pytest
from daemon import eventually
from wire import BINARY, CLOSE, CONTINUATION, PING, PONG, TOKEN, Wire, call, encode, frame, post


@pytest.fixture(scope="module")
def wire():
    with Wire() as wire:
        yield wire


@pytest.fixture(scope="module")
def limits(wire):
    return wire.census()


@pytest.fixture(params=["websocket", "post"])
def ask(request, wire):
    """Sends one message, and returns the reply, or None if there is none."""

    def over_websocket(message):
        raw.send(frame(message) + frame(call("sleep", id="last", milliseconds=0)))
        if (reply := raw.message()) == (last := {"jsonrpc": "2.0", "id": "last", "result": None}):
            return None
        assert raw.message() == last
        return reply

    def over_post(message):
        raw.send(post(message))
        status, _, body = raw.response()
        assert status == (200 if body else 204)
        return json.loads(body) if body else None

    with wire.websocket() if request.param == "websocket" else wire.raw() as raw:
        yield over_websocket if request.param == "websocket" else over_post


def gist(reply):
    """(id, result) or (id, error code), for one reply or each of a batch's."""
    if not isinstance(reply, dict):
        return reply and [gist(each) for each in reply]
    assert reply.keys() in ({"jsonrpc", "id", "result"}, {"jsonrpc", "id", "error"})
    assert reply["jsonrpc"] == "2.0"
    return reply["id"], reply["result"] if "result" in reply else reply["error"]["code"]


PARSE, REQUEST, METHOD, PARAMS = -32700, -32600, -32601, -32602
V2 = {"jsonrpc": "2.0"}

# Section 7 of the specification, in its order. Parameters go by name here, so those given by
# position are refused.
SPECIFIED = [
    (V2 | {"method": "subtract", "params": [42, 23], "id": 1}, (1, PARAMS)),
    (call("subtract", id=3, subtrahend=23, minuend=42), (3, 19)),
    (call("subtract", id=4, minuend=42, subtrahend=23), (4, 19)),
    (V2 | {"method": "update", "params": [1, 2, 3, 4, 5]}, None),
    (V2 | {"method": "foobar"}, None),
    (V2 | {"method": "foobar", "id": "1"}, ("1", METHOD)),
    (b'{"jsonrpc": "2.0", "method": "foobar, "params": "bar", "baz]', (None, PARSE)),
    (V2 | {"method": 1, "params": "bar"}, (None, REQUEST)),
    (
        b'[{"jsonrpc": "2.0", "method": "sum", "id": "1"}, {"jsonrpc": "2.0", "method"]',
        (None, PARSE),
    ),
    ([], (None, REQUEST)),
    ([1], [(None, REQUEST)]),
    ([1, 2, 3], [(None, REQUEST)] * 3),
    (
        [
            call("echo", id="1", value=7),
            call("echo", id=..., value=7),
            call("subtract", id="2", minuend=42, subtrahend=23),
            {"foo": "boo"},
            call("foo.get", id="5", name="myself"),
            call("echo", id="9", value=["hello", 5]),
        ],
        [("1", 7), ("2", 19), (None, REQUEST), ("5", METHOD), ("9", ["hello", 5])],
    ),
    ([call("echo", id=..., value=1), call("notify_hello", id=...)], None),
]
IMPLIED = [
    (b"", (None, PARSE)),
    (b"7", (None, REQUEST)),
    ([[call("echo", value=1)]], [(None, REQUEST)]),
    (call("echo", id=None, value=1), (None, 1)),
    (call("echo", id=1.5, value=1), (1.5, 1)),
    (call("echo", id='"\n🤖', value=1), ('"\n🤖', 1)),
    (call("echo", id=2**63 - 1, value=1), (2**63 - 1, 1)),
    (
        [call("echo", id=id, value=[id % 2]) for id in (1, -(2**53) - 1, 2, 2**60 + 1)],
        [(1, [1]), (-(2**53) - 1, [1]), (2, [0]), (2**60 + 1, [1])],
    ),
    (call("echo", id=True, value=1), (None, REQUEST)),
    (call("echo", id=[1], value=1), (None, REQUEST)),
    (call("echo", value=1) | {"jsonrpc": "1.0"}, (1, REQUEST)),
    ({"method": "census", "id": 1}, (1, REQUEST)),
    (call("echo", value=1) | {"params": "text"}, (1, REQUEST)),
    (call("Echo", value=1), (1, METHOD)),
    (call("unbound"), (1, METHOD)),
]


def test_the_specification(ask):
    for message, expected in SPECIFIED + IMPLIED:
        assert gist(ask(message)) == expected, message


def test_no_parameters_may_be_written_in_any_way(ask):
    for params in ({}, {"params": {}}, {"params": []}, {"params": None}):
        assert "result" in ask(V2 | {"method": "census", "id": 1} | params)


def test_null_is_refused_where_it_may_be_a_mistake(ask):
    assert gist(ask(call("echo", value=None))) == (1, None)
    for message, words in [
        (call("sleep", milliseconds=None), "milliseconds must be a whole number, not null"),
        (call("spin", microseconds=None), "microseconds must be a whole number, not null"),
        (call("spin", microsecond=None), "not a known name"),
        (call("spin", microseconds=[]), "not a list"),
    ]:
        assert words in ask(message)["error"]["message"]


def test_an_error_names_its_cause(ask):
    raw = b'{"jsonrpc":"2.0","id":1,"method":"subtract","params":{%s}}'
    for message, kind, field, words in [
        (call("subtract", minuend=1), "invalid_params", "subtrahend", "is required"),
        (call("subtract", minund=1), "invalid_params", "minund", 'did you mean "minuend"?'),
        (call("floats", numbers=[1, "2"]), "invalid_params", "numbers[1]", "must be a number"),
        (raw % b'"minuend":1,"minuend":2', "invalid_params", "minuend", "given twice"),
        (raw % b'"minuend":1e999', "invalid_params", "minuend", "too large"),
        (call("substract"), "method_not_found", None, 'did you mean "subtract"?'),
        (call("census") | {"parms": {}}, "invalid_request", "parms", 'did you mean "params"?'),
    ]:
        reply = ask(message)
        assert reply["id"] == 1 and words in reply["error"]["message"]
        assert reply["error"]["data"] == {"kind": kind} | ({"field": field} if field else {})


def test_batches_and_nesting_stop_at_their_limits(ask, limits):
    most = limits["batch_calls"]
    with_extra = [call("echo", id=id, value=id) for id in range(most + 1)]
    assert gist(ask([call("echo", id=0, value=0)] * 100)) == [(0, 0)] * 100
    for message in (with_extra, b"[" * (limits["json_depth"] + 1)):
        assert ask(message)["error"]["data"]["kind"] == "limit"


def test_a_full_batch_is_answered_in_the_order_asked(wire, limits):
    ids = range(limits["batch_calls"])
    batch = [call("sleep", id=id, milliseconds=id * 7 % 5) for id in ids]
    assert gist(json.loads(wire.exchange(post(batch))[2])) == [(id, None) for id in ids]


def test_a_batch_stops_running_once_its_reply_is_too_large(wire, limits):
    size = limits["batch_reply_bytes"] // 2
    before = wire.census()["spins"]
    batch = [call("blob", bytes=size), call("blob", bytes=size), call("spin")]
    first, second, third = json.loads(wire.exchange(post(batch))[2])
    assert len(first["result"]) == len(second["result"]) == size
    assert third["error"]["data"]["kind"] == "limit"
    assert wire.census()["spins"] == before


@pytest.mark.threads
def test_calls_start_in_the_order_sent_though_large_ones_are_read_elsewhere(wire):
    before = wire.census()
    with wire.client() as client:
        ids = [client.send("spin", padding=[0.5] * (i % 3 == 0) * 9000) for i in range(30)]
        assert [client.result(id) - before["spins"] for id in ids] == list(range(1, 31))
    assert wire.census()["offloads"] >= before["offloads"] + 10


def test_replies_leave_in_the_order_that_calls_end(wire):
    with wire.websocket() as raw:
        raw.send(frame(call("sleep", id=1, milliseconds=50)) + frame(call("census", id=2)))
        assert [raw.message()["id"], raw.message()["id"]] == [2, 1]
        raw.send(frame(call("flood", count=1, bytes=0)))
        assert raw.message()["result"] is True
        assert raw.message() == V2 | {"method": "note", "params": {"number": 0, "blob": ""}}


def test_a_post_gets_no_notifications(wire):
    assert gist(json.loads(wire.exchange(post(call("flood", count=1, bytes=0)))[2])) == (1, False)


def test_calls_beyond_those_allowed_in_flight_wait_their_turn(wire, limits):
    most = limits["calls_in_flight"]
    with wire.websocket() as raw:
        raw.send(frame(call("sleep", milliseconds=200)) * most + frame(call("census", id=2)))
        replies = [raw.message() for _ in range(most + 1)]
    assert replies[0]["id"] == 1
    assert next(reply for reply in replies if reply["id"] == 2)["result"]["sleepers"] < most


@pytest.mark.parametrize("as_batch", [False, True])
def test_others_are_served_in_the_midst_of_a_flood(wire, as_batch):
    calls = [call("spin", microseconds=2000)] * 150
    with wire.websocket() as flooder, wire.client() as other:
        start = other.call("census")["spins"]
        flooder.send(frame(calls) if as_batch else b"".join(map(frame, calls)))
        seen = set()
        while start + len(calls) not in seen:
            seen.add(other.call("census")["spins"])
    # Were the loop held for a whole read or batch, only a few counts could ever be seen.
    assert len(seen) > 10


def test_calls_sent_just_before_closing_still_take_effect(wire):
    too_late = frame(call("spin"))
    before = wire.census()["spins"]
    with wire.websocket() as raw:
        raw.send(
            frame([call("spin", id=..., microseconds=300)] * 30) + frame(b"", CLOSE) + too_late
        )
    eventually(lambda: wire.census()["peers"] == 1 and wire.census()["spins"] > before)
    assert wire.census()["spins"] == before + 30


def test_a_message_may_come_in_fragments_or_as_binary(wire):
    text = json.dumps(call("echo", value="ロボ"), ensure_ascii=False).encode()
    with wire.websocket() as raw:
        raw.send(frame(b"", final=False) + frame(b"hi", PING))
        assert raw.frame() == (PONG, b"hi")
        raw.send(b"".join(frame(bytes([byte]), CONTINUATION, False) for byte in text))
        raw.send(frame(b"", CONTINUATION) + frame(text, BINARY))
        assert gist([raw.message(), raw.message()]) == [(1, "ロボ")] * 2
        raw.send(frame(b'"\xff"', BINARY))
        assert gist(raw.message()) == (None, PARSE)
        raw.send(frame(b'"\xff"'))
        assert raw.goodbye()[0] == 1007


def test_bytes_after_a_nul_are_refused_unless_the_call_takes_an_attachment(wire):
    with wire.websocket() as raw:
        for message, expected in [
            (call("echo", value=1), (None, PARSE)),
            (call("echo", value=1, attached=None), (None, PARSE)),
            ([call("echo", value=1, attached=[])], (None, PARSE)),
            (call("echo", value=1, attached=[]), (1, -32602)),
        ]:
            raw.send(frame(json.dumps(message).encode() + b"\0more", BINARY))
            assert gist(raw.message()) == expected


def test_replies_of_every_frame_size_arrive_whole(wire):
    envelope = len('{"jsonrpc":"2.0","id":0,"result":""}')
    for length in (125, 126, 127, 65535, 65536, 65537):
        with wire.client() as client:
            assert client.call("blob", bytes=length - envelope) == "x" * (length - envelope)


@pytest.mark.parametrize("delay", [{}, {"milliseconds": 30}])
def test_calls_of_any_size_may_be_pipelined_behind_a_login(wire, delay):
    calls = [call("auth.login", token=TOKEN, **delay), call("echo", id=2, value="x" * 99999)]
    with wire.websocket({}) as raw:
        raw.send(b"".join(map(frame, calls)))
        assert gist([raw.message(), raw.message()]) == [(1, None), (2, "x" * 99999)]


def test_a_failed_login_leaves_the_peer_held_to_small_messages(wire, limits):
    large = call("echo", value="x" * limits["message_bytes_before_login"])
    with wire.websocket({}) as raw:
        raw.send(frame(call("auth.login", token="no", milliseconds=10)) + frame(call("census")))
        raw.send(frame([1] * (limits["batch_calls_before_login"] + 1)) + frame(large))
        assert raw.message()["error"]["data"] == {
            "kind": "unauthorized",
            "field": "token",
            "tries": 1,
        }
        assert raw.message()["error"]["data"] == {"kind": "unauthorized"}
        assert raw.message()["error"]["data"] == {"kind": "limit"}
        assert raw.goodbye() == (1008, "a message of more than 4096 bytes needs a token first")


def test_a_message_may_be_as_large_as_the_limit_and_no_larger(wire, limits):
    most = limits["message_bytes"]
    with wire.websocket() as raw:
        raw.send(frame(encode(call("echo", value=1)).ljust(most)))
        assert gist(raw.message()) == (1, 1)
        raw.send(frame(b"[", length=most + 1))
        assert raw.goodbye() == (1009, f"a message may be at most {most} bytes")
    with wire.websocket() as raw:
        raw.send(frame(bytes(most), final=False) + frame(b" ", CONTINUATION, False))
        assert raw.goodbye()[0] == 1009


def test_a_dismissed_peer_gets_its_replies_and_runs_nothing_more(wire):
    before = wire.census()["spins"]
    with wire.websocket() as raw:
        raw.send(
            frame([call("dismiss", reason="é" * 99), call("spin", id=2)]) + frame(call("spin"))
        )
        assert gist(raw.message()) == [(1, None), (2, -32001)]
        assert raw.goodbye() == (1008, "é" * 61)
    assert wire.census()["spins"] == before
