"""One small maze in each format, and `hebbd map convert` on any text."""

import json
import subprocess

from daemon import HEBBD, environment

WALLS = [[0, 0, 1200, 0], [1200, 0, 1200, 80.5], [1200, 80.5, 0, 80.5], [0, 80.5, 0, 0]]
WALL_LINES = "".join(" ".join(map(str, wall)) + "\n" for wall in WALLS)
SHORT = "4\n30 40\n90\n170 20\n" + WALL_LINES
LONG = "1\n650\n4\n30 40\n90\n170 20\n55 66\n" + WALL_LINES
BOX = {"walls": WALLS, "start": {"x": 30, "y": 40, "heading": 0}}


def entity(kind, x, y, to_x=0, to_y=0):
    values = f"<X>{x}</X><Y>{y}</Y><RelX>{to_x - x}</RelX><RelY>{to_y - y}</RelY><Angle>0</Angle>"
    return f'  <Entity Type="{kind}">{values}</Entity>\n'


XML = (
    '<?xml version="1.0" encoding="utf-8"?>\n<Map>\n'
    "  <Robot><X>30</X><Y>40</Y><Angle>270</Angle></Robot>\n"
    + "".join(entity("Wall", *wall) for wall in WALLS)
    + entity("Point", 100, 41)
    + entity("Point", 7, 7)
    + "</Map>\n"
)


def try_convert(content, path="-", columns=(), **keywords):
    done = subprocess.run(
        [HEBBD, "map", "convert", path, *(f"--column={column}" for column in columns)],
        input=content.encode() if isinstance(content, str) else content,
        env=environment(),
        capture_output=True,
        **keywords,
    )
    message = done.stderr.decode(errors="replace")
    assert done.returncode in (0, 1) and message.count("\n") == done.returncode, message
    return done.stdout, message


def convert(content, **keywords):
    output, message = try_convert(content, **keywords)
    assert not message, message
    return json.loads(output)


def refusal(content, **keywords):
    output, message = try_convert(content, **keywords)
    assert message and not output
    return message
