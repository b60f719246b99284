"""Times `hebbd map convert`, which reads a map, checks it, indexes its walls and prints it."""

import base64
import io
import json
import math
import random
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from daemon import HEBBD
from measure import children_seconds, report
from PIL import Image, ImageDraw

Walls = list[list[float]]


def scatter_walls(count: int) -> Walls:
    """At the same density for any count, and clear of a start at the origin."""
    draw = random.Random(count).uniform
    side = 100 * math.sqrt(count)
    starts = [(draw(100, side), draw(100, side)) for _ in range(count)]
    return [[round(v, 2) for v in (x, y, x + draw(-60, 60), y + draw(-60, 60))] for x, y in starts]


def as_json(walls: Walls) -> str:
    return json.dumps({"walls": walls, "start": {"x": 0, "y": 0, "heading": 0}})


def as_text(walls: Walls) -> str:
    return f"{len(walls)}\n0 0\n0\n20 20\n" + "".join("{} {} {} {}\n".format(*w) for w in walls)


def as_xml(walls: Walls) -> str:
    entities = "".join(
        f'<Entity Type="Wall"><X>{x}</X><Y>{y}</Y>'
        f"<RelX>{to_x - x:.2f}</RelX><RelY>{to_y - y:.2f}</RelY></Entity>\n"
        for x, y, to_x, to_y in walls
    )
    return f"<Map><Robot><X>0</X><Y>0</Y></Robot>\n{entities}</Map>"


def least_seconds(work: Callable[[], object], clock: Callable[[], float]) -> float:
    def once() -> float:
        before = clock()
        work()
        return clock() - before

    return min(once() for _ in range(5))


def convert_seconds(path: Path, content: str | bytes) -> float:
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    command = [str(HEBBD), "map", "convert", str(path)]
    return least_seconds(
        lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True), children_seconds
    )


def measure_growth(path: Path) -> None:
    for name, write in {"JSON": as_json, "text": as_text, "XML": as_xml}.items():
        start_up = convert_seconds(path, write(scatter_walls(1)))
        small, large = (
            (convert_seconds(path, write(scatter_walls(count))) - start_up) / count * 1e9
            for count in (10_000, 100_000)
        )
        work = f"loading a wall of 100,000 from {name}"
        report(work, f"{large:.0f} ns", "of 10,000", f"{small:.0f} ns", large / small, "< 1.5")


def scatter_discs(side: int, format: str) -> bytes:
    """At the same density for any size."""
    draw = random.Random(side).uniform
    picture = Image.new("L", (side, side), 254)
    for _ in range(side * side // 10_000):
        ImageDraw.Draw(picture).circle((draw(0, side), draw(0, side)), draw(2, 30), fill=0)
    stream = io.BytesIO()
    picture.save(stream, format)
    return stream.getvalue()


def measure_pictures(path: Path) -> None:
    for name, format in {"PNG": "PNG", "PGM": "PPM"}.items():
        start_up = convert_seconds(path, scatter_discs(10, format))
        small, large = (
            (convert_seconds(path, scatter_discs(side, format)) - start_up) / side**2 * 1e9
            for side in (1000, 4000)
        )
        work = f"converting a pixel of a {name} of 4,000 x 4,000"
        report(
            work, f"{large:.1f} ns", "of 1,000 x 1,000", f"{small:.1f} ns", large / small, "< 1.5"
        )


def compare(work: str, path: Path, text: str, peer: str, script: Callable[[], object]) -> None:
    ours = convert_seconds(path, text)
    theirs = least_seconds(script, time.process_time)
    why = "each row is split and then each cell is checked, in plain passes"
    report(work, f"{ours * 1e3:.0f} ms", peer, f"{theirs * 1e3:.0f} ms", theirs / ours, ">= 2", why)


def xml_to_json(path: Path) -> str:
    entities = ElementTree.parse(path).iterfind("Entity")
    values = ([float(value.text or "") for value in entity] for entity in entities)
    return as_json([[x, y, x + across, y + up] for x, y, across, up in values])


def average_readings(path: Path) -> str:
    rows = np.loadtxt(path, delimiter=",", skiprows=1)
    axes = [np.unique(rows[:, axis], return_inverse=True) for axis in range(3)]
    nodes = np.ravel_multi_index([index for _, index in axes], [len(at) for at, _ in axes])
    means = (np.bincount(nodes, rows[:, sense]) / np.bincount(nodes) for sense in (3, 4))
    return json.dumps([base64.b64encode(mean.astype("<f4").tobytes()).decode() for mean in means])


def grid_of_readings() -> str:
    draw = random.Random(1).random
    return "x,y,heading_deg,light,sound\n" + "".join(
        f"{x / 50},{-y / 50},{heading},{draw():.4f},{draw():.4f}\n"
        for y in range(120)
        for x in range(-60, 60)
        for heading in range(0, 360, 10)
    )


with tempfile.TemporaryDirectory() as folder:
    file = Path(folder) / "map"
    measure_growth(file)
    measure_pictures(file)
    xml = as_xml(scatter_walls(100_000))
    compare("100,000 walls from XML to JSON", file, xml, "ElementTree", lambda: xml_to_json(file))
    grid = grid_of_readings()
    compare(
        "518,400 readings from CSV to JSON", file, grid, "NumPy", lambda: average_readings(file)
    )
