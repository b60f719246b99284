"""Occupancy pictures, alone and with the YAML of a ROS map."""

import base64
import io
import json
import math
import struct
import zlib

import numpy as np
import pytest
from map_files import convert, refusal, try_convert
from PIL import Image, ImageDraw


def saved(picture, format="PNG", **options):
    stream = io.BytesIO()
    picture.save(stream, format, **options)
    return stream.getvalue()


def picture_of(free):
    return Image.fromarray(free.astype(np.uint8) * 255)


def room():
    """Free from (2, 2) to (59, 38), but for a thin wall that hangs from the top."""
    free = np.zeros((40, 61), bool)
    free[2:38, 2:59] = True
    free[:15, 20] = False
    return free


ROOM = picture_of(room())
CORNERS = [(2, 2), (59, 2), (59, 38), (21, 38), (21, 25), (20, 25), (20, 38), (2, 38)]


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def grey_png(width, height, rows, interlaced=False, extra=b""):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, interlaced))
    data = chunk(b"IDAT", zlib.compress(rows, 1))
    return b"\x89PNG\r\n\x1a\n" + header + extra + data + chunk(b"IEND", b"")


def interlaced(picture):
    grey = np.asarray(picture)
    passes = [(0, 8, 0, 8), (0, 8, 4, 8), (4, 8, 0, 4), (0, 4, 2, 4)]
    passes += [(2, 4, 0, 2), (0, 2, 1, 2), (1, 2, 0, 1)]
    rows = [row for y, down, x, across in passes for row in grey[y::down, x::across] if len(row)]
    return grey_png(*picture.size, b"".join(b"\0" + row.tobytes() for row in rows), True)


def plain(header, values, between=" "):
    return header + "\r\n".join(between.join(map(str, row)) for row in values.astype(int))


def ink_on_nothing():
    rgba = np.zeros((40, 61, 4), np.uint8)
    rgba[..., 3] = ~room() * 255
    return Image.fromarray(rgba)


def coloured():
    return Image.fromarray(np.where(room()[..., None], [255, 250, 230], [0, 90, 255]).astype("u1"))


SAME = {
    "one bit": saved(ROOM.convert("1")),
    "palette": saved(coloured().quantize(2)),
    "colour": saved(coloured()),
    "sixteen bits": saved(Image.fromarray(room().astype(np.uint16) * 65000)),
    "transparent paper": saved(ink_on_nothing()),
    "interlaced": interlaced(ROOM),
    "pgm": saved(ROOM, "PPM"),
    "pbm": saved(ROOM.convert("1"), "PPM"),
    "ppm": saved(coloured(), "PPM"),
    "deep pgm": b"P5 61 40 1000\n" + (room() * 1000).astype(">u2").tobytes(),
    "plain pgm": plain("P2\r\n# made by hand\r\n61 40\r\n15\r\n", room() * 15),
    "plain pbm": plain("P1\n61 40\n", ~room(), between=""),
    "unknown is solid": saved(Image.fromarray(np.where(room(), 254, 205).astype(np.uint8))),
}


def test_a_drawing_of_level_and_upright_walls_is_exact():
    expected = [[*a, *b] for a, b in zip(CORNERS, CORNERS[1:] + CORNERS[:1], strict=True)]
    assert convert(saved(ROOM))["walls"] == expected


@pytest.mark.parametrize("name", SAME)
def test_how_a_picture_is_saved_changes_nothing(name):
    assert convert(SAME[name]) == convert(saved(ROOM))


def outline(free):
    """The middle of each edge between a free and a solid pixel, with y up."""
    padded = np.pad(free[::-1], 1)
    y, x = np.nonzero(padded[1:] != padded[:-1])
    level = np.column_stack([x - 0.5, y])
    y, x = np.nonzero(padded[:, 1:] != padded[:, :-1])
    return np.vstack([level, np.column_stack([x, y - 0.5])])


def distances(points, walls):
    """From each point to its nearest wall."""
    start, along = walls[:, :2], walls[:, 2:] - walls[:, :2]
    offset = points[:, None] - start
    share = np.clip((offset * along).sum(2) / (along**2).sum(1), 0, 1)
    return np.linalg.norm(offset - share[..., None] * along, axis=2).min(1)


def scribble(seed):
    random = np.random.default_rng(seed)
    picture = Image.new("1", (120, 90), 1)
    draw = ImageDraw.Draw(picture)
    for x, y, size in random.integers([0, 0, 1], [120, 90, 25], (4, 3)).tolist():
        draw.ellipse([x, y, x + size, y + size], fill=0)
        draw.line(random.integers(0, 120, 4).tolist(), fill=0, width=size % 4)
    return np.asarray(picture) ^ (random.random((90, 120)) < [0, 0.003, 0.1][seed % 3])


@pytest.mark.parametrize("seed", range(9))
def test_walls_and_outline_are_within_a_pixel_and_a_half_of_each_other(seed):
    free = scribble(seed)
    maze = convert(saved(picture_of(free)))
    walls, edges = np.array(maze["walls"], float), outline(free)
    assert distances(edges[::3], walls).max() <= 1.5
    middles = (walls[::3, :2] + walls[::3, 2:]) / 2
    # An edge reaches half a pixel to each side of its middle.
    assert np.linalg.norm(middles[:, None] - edges, axis=2).min(1).max() <= math.hypot(1.5, 0.5)
    start = maze["start"]
    assert free[::-1][int(start["y"]), int(start["x"])]


@pytest.mark.parametrize("degrees", [3, 17, 30, 45, 71])
def test_a_slanted_square_takes_few_walls(degrees):
    picture = Image.new("1", (600, 600))
    ImageDraw.Draw(picture).regular_polygon((300, 300, 280), 4, degrees, fill=1)
    assert 4 <= len(convert(saved(picture))["walls"]) <= 8


def test_the_start_is_within_a_drawing_and_the_robot_fits_its_door():
    free = np.ones((600, 800), bool)
    free[200:400, 200:600] = False
    free[205:395, 205:390] = free[205:395, 400:595] = True
    free[296:304, 390:400] = True
    maze = convert(saved(picture_of(free)))
    assert 205 < maze["start"]["x"] < 595 and 205 < maze["start"]["y"] < 395
    assert 1 <= maze["params"]["robot_radius"] <= 2


def test_a_maze_with_passages_of_one_pixel_keeps_every_corner():
    free = np.array([[mark == " " for mark in row] for row in ["   # ", " # # ", " #   "]])
    maze = convert(saved(picture_of(free)))
    assert distances(outline(free), np.array(maze["walls"], float)).max() == 0
    assert maze["params"]["robot_radius"] < 0.5


KEYS = {
    "image": "room.pgm",
    "resolution": 0.05,
    "origin": [-10, 2.5, 0],
    "negate": 0,
    "occupied_thresh": 0.65,
    "free_thresh": 0.196,
}


def yaml_of(**changes):
    keys = KEYS | changes
    return "".join(f"{key}: {value}\n" for key, value in keys.items() if value is not None)


def shaded(free, solid):
    return saved(Image.fromarray(np.where(room(), free, solid).astype(np.uint8)), "PPM")


def try_ros(folder, text, picture):
    (folder / "room.pgm").write_bytes(picture)
    (folder / "room.yaml").write_bytes(text.encode())
    return try_convert("", folder / "room.yaml")


def corners_of(folder, text, picture):
    output, message = try_ros(folder, text, picture)
    assert not message, message
    return np.array(json.loads(output)["walls"])[:, :2]


@pytest.mark.parametrize("yaw", [0, 1])
def test_a_ros_map_is_in_metres_from_its_origin(tmp_path, yaw):
    corners = corners_of(tmp_path, yaml_of(origin=[-10, 2.5, yaw]), shaded(254, 205))
    expected = np.array(CORNERS) @ [1, 1j] * 0.05 * np.exp(1j * yaw) + (-10 + 2.5j)
    assert corners @ [1, 1j] == pytest.approx(expected, abs=1e-5)


ROS_SAME = {
    "negated": (yaml_of(negate=1), shaded(0, 255)),
    "own threshold": (yaml_of(free_thresh=0.5), shaded(128, 127)),
    "saved by nav2": (yaml_of(mode="trinary", free_thresh=0.25), shaded(254, 205)),
    "scale": (yaml_of(mode="scale"), shaded(254, 150)),
    "raw": (yaml_of(mode="raw"), shaded(0, 255)),
    "copied from elsewhere": (yaml_of(image="/home/nobody/maps/room.pgm"), shaded(254, 0)),
    "block list": (yaml_of(origin="\n- -10\n- 2.5\n- 0", negate="false"), shaded(254, 0)),
    "quotes": (
        "".join(f"'{key}': {value!r}  # as: saved\n" for key, value in KEYS.items()),
        shaded(254, 0),
    ),
    "in braces": ("{" + yaml_of(negate="no").replace("\n", ", ") + "}", shaded(254, 0)),
    "as JSON": (json.dumps(KEYS, indent=2), shaded(254, 0)),
    "another key in braces": (yaml_of(notes="\n  {floor: 2}"), shaded(254, 0)),
    "windows": (
        "\ufeff%YAML 1.1\r\n---\r\n# x, y, light\r\n" + yaml_of(floor=2).replace("\n", "\r\n"),
        shaded(254, 0),
    ),
}


@pytest.mark.parametrize("name", ROS_SAME)
def test_the_yaml_says_which_pixels_are_free(tmp_path, name):
    expected = np.array(CORNERS) * 0.05 + [-10, 2.5]
    assert corners_of(tmp_path, *ROS_SAME[name]) == pytest.approx(expected, abs=1e-5)


ROS_FAULTS = {
    "needs the key free_thresh": yaml_of(free_thresh=None, free_tresh=0.2),
    "line 2: resolution must be from": yaml_of(resolution=0),
    "line 3: origin must be a list of three": yaml_of(origin=[1, 2]),
    "line 7: negate is given twice": yaml_of() + "negate: 1\n",
    "mode must be trinary, scale or raw": yaml_of(mode="binary"),
    "bad YAML": yaml_of(origin="[1, 2"),
    "other.pgm: No such file": yaml_of(image="other.pgm"),
    "the picture is not a PNG": yaml_of(image="room.yaml"),
    "move its origin nearer": yaml_of(origin=[500000, 0, 0]),
    "the YAML is larger than the limit": yaml_of(notes="[" * 20000),
}


@pytest.mark.parametrize("cause", ROS_FAULTS)
def test_a_fault_in_the_yaml_is_named(tmp_path, cause):
    assert cause in try_ros(tmp_path, ROS_FAULTS[cause], shaded(254, 0))[1]


FAULTS = {
    "no free space": lambda: saved(Image.new("L", (9, 9), 128)),
    "save a picture as PNG": lambda: saved(ROOM, "JPEG"),
    "PNG picture is damaged: it is cut short": lambda: saved(ROOM)[:-30],
    "the picture is damaged": lambda: saved(ROOM.convert("1"), "PPM")[:-1],
    "damaged or cut short": lambda: saved(ROOM, "PPM")[:-1],
    "30000 x 30000, past the limit of 40000000": lambda: grey_png(30000, 30000, bytes(99)),
    "40000 x 1, past the limit": lambda: b"P4 40000 1\n",
    "more data than its size needs": lambda: grey_png(1, 1, bytes(30 << 20)),
    "past the limit of 200000 walls": lambda: saved(
        picture_of(np.indices((500, 500)).sum(0) % 2 == 0)
    ),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_in_a_picture_is_named(cause):
    assert cause in refusal(FAULTS[cause]())


def encoded(content):
    return base64.b64encode(content).decode()


def test_the_daemon_takes_a_picture_and_never_opens_a_path(client, tmp_path):
    text = yaml_of(image=tmp_path / "room.pgm")
    expected = json.loads(try_ros(tmp_path, text, shaded(254, 0))[0])
    assert "needs its picture" in client.refusal("map.convert", map=text).message
    client.call("map.put", name="lab", map=text, picture=encoded(shaded(254, 0)))
    assert client.call("map.get", name="lab")["map"] == expected
    assert client.call("map.convert", file=encoded(saved(ROOM)))["map"] == convert(saved(ROOM))


def test_the_daemon_ignores_no_part_of_a_call(client):
    picture = encoded(saved(ROOM))
    for cause, params in {
        "give either map": {"map": "0", "file": picture},
        "a picture alone is a file": {"picture": picture},
        "this map is not one": {"file": picture, "picture": picture},
        "named only for a table": {"file": picture, "columns": {"x": "a"}},
        "neither picture nor columns": {"map": {"builtin": "generated"}, "picture": picture},
        "in base64": {"file": "room.png"},
    }.items():
        assert cause in client.refusal("map.convert", **params).message
