"""The JSON reader and writer, against Python's and JavaScript's, on seeded random input."""

import base64
import json
import math
import random
import struct
import subprocess

import numpy as np
import pytest
from wire import BINARY, Wire, call, frame, post


@pytest.fixture(scope="module")
def wire():
    with Wire() as wire:
        yield wire


def random_value(rng, depth=0):
    kind = rng.randrange(8 if depth < 4 else 5)
    if kind < 2:
        return rng.choice([None, True, False, 0, -0.0, 10, rng.randrange(-(2**48), 2**48)])
    if kind == 2:
        return rng.uniform(-1, 1) * 10.0 ** rng.randrange(-320, 308)
    if kind < 5:
        letters = rng.choices('ab"\\/\n\x01\x7féロ🤖\ufeff', k=rng.randrange(5))
        plain = "x" * rng.choice([0, 0, rng.randrange(300)])  # which is scanned in blocks
        return plain.join(letters)
    if kind == 5:
        return [random_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    return {rng.choice("abé"): random_value(rng, depth + 1) for _ in range(rng.randrange(4))}


PIECES = [*(bytes([byte]) for byte in b'{}[]",:\\0-+.eE1a \t\n\x00\x0c\xff\xc3\x80'), b""]
PIECES += [b"\\u0000", b"\\ud83e", b"\\udd16", b"\\u00e9", b"1e999", b"NaN", b'"a":1,', b"null"]


def random_text(rng):
    options = {"ensure_ascii": rng.random() < 0.5, "indent": rng.choice([None, 1])}
    text = json.dumps(random_value(rng), **options).encode()
    for _ in range(rng.randrange(3)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(PIECES) + text[at + rng.randrange(2) :]
    return text


def read_strictly(text):
    """Python's reader, with the rules that hebbd adds to it. Raises ValueError."""

    def members(pairs):
        if len(dict(pairs)) < len(pairs):
            raise ValueError("a repeated key")
        return dict(pairs)

    def check(value):
        if isinstance(value, str) and b"\0" in value.encode():  # half a surrogate raises too
            raise ValueError("a NUL")
        if isinstance(value, float) and not math.isfinite(value):
            raise ValueError("not finite")
        if isinstance(value, list | dict):
            for item in value if isinstance(value, list) else [*value, *value.values()]:
                check(item)
        return value

    return check(json.loads(text.decode(), object_pairs_hook=members, parse_int=float))


def test_the_reader_agrees_with_pythons(wire):
    rng = random.Random(1)
    accepted = 0
    with wire.websocket() as raw:
        for _ in range(100):
            texts = [
                b'{"jsonrpc":"2.0","id":1,"method":"echo","params":{"value":%s}}' % random_text(rng)
                for _ in range(60)
            ]
            raw.send(b"".join(frame(text, BINARY) for text in texts))
            for text in texts:
                reply = read_strictly(raw.frame()[1])
                try:
                    (expected,) = read_strictly(text)["params"].values()
                except ValueError:
                    assert "error" in reply, text
                else:
                    assert repr(reply["result"]) == repr(expected), text
                    accepted += 1
    assert 2000 < accepted < 4000, "the texts should be a mix of good and bad"


def test_floats_come_back_as_the_same_bits_in_the_fewest_digits(wire):
    bits = np.random.default_rng(1).integers(0, 2**32, 20000, dtype=np.uint32).view(np.float32)
    edges = np.array([-0.0, 1e-45, 3.4028235e38, 7.038531e-26, 2**24, 0.33], np.float32)
    hard = np.array([0x15AE43FD], np.uint32).view(np.float32)
    values = np.concatenate([hard, edges, bits[np.isfinite(bits)]])
    body = wire.exchange(post(call("floats", numbers=values.tolist())))[2]
    numbers, encoded = json.loads(body)["result"]
    assert base64.b64decode(encoded, validate=True) == values.tobytes()
    assert struct.pack(f"<{len(values)}f", *numbers) == values.tobytes()
    assert numbers[1:] == [float(str(value)) for value in values[1:]]

    script = """const { result } = JSON.parse(require("fs").readFileSync(0));
                process.stdout.write(Buffer.from(Float32Array.from(result[0]).buffer));"""
    node = subprocess.run(["node", "-e", script], input=body, capture_output=True, check=True)
    assert node.stdout == values.tobytes()


@pytest.mark.optimised_only
def test_a_map_of_200000_walls_fits_and_twice_the_values_do_not(wire):
    walls = json.dumps([[1000.125, 2000.25, 3000.5, 4000.75]] * 200_000).encode()
    message = b'{"jsonrpc":"2.0","id":1,"method":"spin","params":{"padding":[%s]}}'
    assert "result" in json.loads(wire.exchange(post(message % walls))[2])
    refused = json.loads(wire.exchange(post(message % (walls + b"," + walls)))[2])["error"]
    assert refused["data"]["kind"] == "limit" and "2000000 values" in refused["message"]
    assert wire.megabytes() < 150
