"""Tables of measured light and sound."""

import base64
import csv
import itertools
import json
import math
import subprocess
from collections import defaultdict

import numpy as np
import pytest
from daemon import HEBBD, hebbd
from map_files import convert, refusal


def table(rows, header="x,y,light,sound"):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def lattice(field):
    """x, y, heading and value at each node."""
    values = np.frombuffer(base64.b64decode(field["values"]), "<f4")
    y, x, heading = np.meshgrid(
        np.linspace(field["bottom"], field["top"], field["rows"]),
        np.linspace(field["left"], field["right"], field["columns"]),
        np.arange(field["headings"]) * math.tau / field["headings"],
        indexing="ij",
    )
    return x.ravel(), y.ravel(), heading.ravel(), values


def shape(field):
    return field["columns"], field["rows"], field["headings"]


def saddle(x, y):
    return 3 + 2 * x - y + x * y


GRID = [
    (x, y, degrees, 1.5 + degrees, saddle(x, y))
    for x, y, degrees in itertools.product([-0.5, 0, 0.5], [-1.5, -0.5], [0, 90, 180, 270])
]
TEXT = table(GRID, "x,y,heading_deg,light,sound")


def test_a_grid_is_kept_as_it_is():
    arena = convert(TEXT)
    assert shape(arena["light"]) == (3, 2, 4)
    x, y, heading, light = lattice(arena["light"])
    assert light == pytest.approx(1.5 + np.degrees(heading))
    assert lattice(arena["sound"])[3] == pytest.approx(saddle(x, y))


def test_repeated_readings_are_averaged_and_blank_ones_left_out():
    rows = [(0, 0, 1, 10), (0, 0, 2, ""), (0, 0, 6, 20), (1, 0, 1, 1), (0, -1, 1, 1)]
    arena = convert(table([*rows, (0, 0, "NA", 60)]))
    assert (lattice(arena["light"])[3][2], lattice(arena["sound"])[3][2]) == (3, 30)


@pytest.mark.parametrize(("wander", "digits"), [(0.0002, 5), (0.005, 5), (0.008, 2)])
def test_readings_repeated_at_nearly_the_same_place_are_averaged(wander, digits):
    random = np.random.default_rng(digits)
    lines = np.arange(7) / 4
    places = np.array(list(itertools.product(lines - 0.75, -lines, range(0, 360, 45))) * 25)
    measured = saddle(*places.T[:2]) + random.normal(0, 0.1, len(places))
    places += random.normal(0, [wander, wander, 200 * wander], places.shape)
    rows = np.column_stack([places.round(digits), measured, measured]).tolist()
    sound = convert(table(rows, "x,y,heading_deg,light,sound"))["sound"]
    assert shape(sound) == (7, 7, 8)
    x, y, _, values = lattice(sound)
    assert np.std(values - saddle(x, y)) == pytest.approx(0.1 / math.sqrt(25), rel=0.15)


def test_close_lines_of_an_exact_grid_are_kept_apart():
    places = itertools.product([-1, -0.05, 0, 0.05, 1], [-2, -1.5, -1, -0.5, 0])
    assert shape(convert(table((*at, 0, saddle(*at)) for at in places))["sound"]) == (41, 5, 1)


def test_an_uneven_grid_with_a_hole_is_interpolated_bilinearly():
    places = set(itertools.product([0, 0.1, 0.25, 0.5, 1], [-2, -1, -0.75, 0])) - {(0.25, -1)}
    x, y, _, sound = lattice(convert(table((*at, 0, saddle(*at)) for at in places))["sound"])
    assert len(sound) == 21 * 9
    assert sound == pytest.approx(saddle(x, y), abs=1e-5)


def test_a_grid_in_rounded_thirds_is_still_a_grid():
    thirds = [round(i / 3, 2) for i in range(40)]
    assert shape(convert(table((x, -y, 1, 1) for x in thirds for y in thirds))["light"]) == (
        40,
        40,
        1,
    )


def test_headings_are_interpolated_round_the_circle():
    turned = [(45, 1), (-45, 3), (180, 9)]
    rows = [(x, y, degrees, light, 0) for x in (0, 1) for y in (0, -1) for degrees, light in turned]
    light = lattice(convert(table(rows, "x,y,heading,light,sound"))["light"])[3]
    assert light[:8] == pytest.approx([2, 1, 11 / 3, 19 / 3, 9, 7, 5, 3])


@pytest.mark.parametrize(("count", "turning"), [(200, False), (5000, False), (20000, True)])
def test_scattered_readings_come_out_nearer_the_truth_than_their_nearest_one(count, turning):
    def truth(x, y, heading):
        return 5 / (1 + 2 * np.hypot(x, y)) + turning * np.cos(heading)

    random = np.random.default_rng(count)
    places = random.uniform([-1, -2, 0], [1, 0, math.tau * turning], (count, 3))
    measured = truth(*places.T)
    rows = np.column_stack([places, measured, measured]).tolist()
    *nodes, light = lattice(convert(table(rows, "x,y,heading,light,sound"))["light"])
    assert measured.min() - 1e-5 <= light.min() and light.max() <= measured.max() + 1e-5

    picks = random.choice(len(light), 300)
    probes = np.column_stack(nodes)[picks]
    nearest = [np.argmin((((places - at) / [2, 2, math.tau]) ** 2).sum(1)) for at in probes]
    expected = truth(*probes.T)
    assert (
        np.abs(light[picks] - expected).mean() < 0.7 * np.abs(measured[nearest] - expected).mean()
    )


HEADER, BODY = TEXT.split("\n", 1)
IN_CM = [(x * 100, y * 100, *rest) for x, y, *rest in GRID]
SAME = {
    "windows": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode text": TEXT.replace(",", "\t").encode("utf-16"),
    "semicolons": "sep=;\n" + TEXT.replace(",", ";").replace(".", ","),
    "aligned": "  " + TEXT.replace(",", "   ").replace("\n", "\n  "),
    "numpy": "# " + TEXT.replace(",", " "),
    "quoted": '"' + TEXT.replace(",", '","').replace("\n", '"\n"')[:-1],
    "title": 'Light, sound, x and y: the 5" robot\n2024-01-05,,,,\n,,,,\n' + TEXT,
    "comments": "# x, y, heading, light, sound\n" + TEXT + "# end\n\n,,,,\n",
    "joined logs": TEXT + TEXT,
    "typeset minus": TEXT.replace("-", "\u2212"),
    "titles": ("X (m), Y [m],Heading (°),Light (lux),SOUND_DB\n" + BODY).encode("latin-1"),
    "bare degrees": "x,y,theta,light,sound\n" + BODY,
    "radians": table(
        [
            (x, y, round(math.radians(degrees - 180 * 2 * (degrees > 90)), 3), *rest)
            for x, y, degrees, *rest in GRID
        ],
        "x,y,heading,light,sound",
    ),
    "centimetres": table(IN_CM, "x_cm,y_cm,heading_deg,light,sound"),
    "spaced units": table(
        [(*row, 7, 8, 9) for row in IN_CM], "# x [cm],y [cm],heading (deg),light,sound,a,b,c"
    ).replace(",", " "),
    "turns": table(
        [(x, y, degrees / 360, *rest) for x, y, degrees, *rest in GRID],
        "x,y,heading (turns),light,sound",
    ),
    "row of units": table(IN_CM, "x,y,heading,light,sound\ncm,cm,deg,lux,-"),
    "other columns": table(
        [(i, '"a,\nb"', *row[::-1], 9) for i, row in enumerate(GRID[::-1])],
        ",note,sound,light,heading_deg,y,x,x_error",
    ),
}


@pytest.mark.parametrize("name", SAME)
def test_how_a_table_is_saved_changes_nothing(name):
    assert convert(SAME[name]) == convert(TEXT)


@pytest.mark.parametrize("title", ["robot_heading", "bearing_deg", "phi", "yaw_rate"])
def test_a_heading_with_another_title_is_refused_until_it_is_named(title):
    text = TEXT.replace("heading_deg", title)
    assert f'--column "heading={title}"' in refusal(text)
    assert convert(text, columns=[f"heading={title}"]) == convert(TEXT)
    assert shape(convert(text, columns=["heading="])["light"]) == (3, 2, 1)


def wandering(rows, spread):
    """The same rows four times over, each a little out of place."""
    random = np.random.default_rng(1)
    return [(*(row[:2] + random.normal(0, spread, 2)), *row[2:]) for row in rows * 4]


SQUARE_GRID = [(x, y - 1, *rest) for x, _, *rest in GRID for y in (-0.5, 0, 0.5)]
LOST_HEADINGS = {
    "as words": table(
        [(x, y, "ENWS"[d // 90], *rest) for x, y, d, *rest in GRID], "x,y,phi,light,sound"
    ),
    "one survey for each": table(sorted(GRID, key=lambda row: row[2])[:12], "x,y,phi,light,sound"),
    "at places nearly repeated": table(
        wandering([row for row in SQUARE_GRID if row[2] < 180], 0.002), "x,y,phi,light,sound"
    ),
    "at places never repeated": table(wandering(GRID, 0.3), "x,y,phi,light,sound"),
    "rising through one turn": table(
        [(x, y, 15 * i, *rest) for i, (x, y, _, *rest) in enumerate(GRID)], "x,y,phi,light,sound"
    ),
    "rising through many turns": table(
        [(x, y, 1.5 * i, *rest) for i, (x, y, _, *rest) in enumerate(wandering(GRID, 0.3))],
        "x,y,phi,light,sound",
    ),
    "beside a blank heading": table([(*row, "") for row in GRID], "x,y,phi,light,sound,heading"),
    "beside another angle": table(
        [(*row, row[0]) for row in GRID], "x,y,phi,light,sound,direction"
    ),
}


@pytest.mark.parametrize("name", LOST_HEADINGS)
def test_a_heading_is_never_lost_in_silence(name):
    assert 'the column "phi" is not used' in refusal(LOST_HEADINGS[name])


def test_clocks_and_constants_beside_repeated_readings_are_passed_over():
    rows = [(x, y, light, sound) for x, y, _, light, sound in GRID]
    logged = [(i, f"12:00:{i:02}", i / 4, "lab", *row) for i, row in enumerate(rows)]
    assert convert(table(logged, "nr,Uhr,t (s),room,x,y,light,sound")) == convert(table(rows))


@pytest.mark.parametrize("title", ["light_std", "Light (error)", "light left", "sound_var_db"])
def test_a_title_that_only_begins_like_a_sense_is_refused_until_it_is_named(title):
    sense = title[:5].lower()
    text = TEXT.replace(sense, title)
    assert f'"{title}" may hold something other than the {sense}' in refusal(text)
    assert convert(text, columns=[f"{sense}={title}"]) == convert(TEXT)
    assert convert(TEXT.replace(sense, f"{sense} level (a.u.)")) == convert(TEXT)


def test_every_column_can_be_named_with_its_unit(client):
    text = table(IN_CM, "east,North (cm),x,lux,dB")
    columns = {"x_cm": "east", "y": "north (cm)", "heading_deg": "x", "light": "lux", "sound": "dB"}
    assert convert(text, columns=map("=".join, columns.items())) == convert(TEXT)
    assert client.call("map.convert", map=text, columns=columns)["map"] == convert(TEXT)
    assert 'no column "psi"' in refusal(TEXT, columns=["heading=psi"])
    assert 'and not "x_feet"' in refusal(TEXT, columns=["x_feet=x"])
    assert "named twice" in refusal(TEXT, columns=["x=x", "x_cm=x"])


def test_a_run_takes_the_names_of_columns(tmp_path):
    (tmp_path / "plain.csv").write_text(TEXT)
    (tmp_path / "phi.csv").write_text(TEXT.replace("heading_deg", "phi"))
    for name, options in {"plain": [], "phi": ["--column", "heading=phi"]}.items():
        out = tmp_path / name
        hebbd("run", "arena", "--seed=1", "--trials=2", f"--map={out}.csv", "--out", out, *options)
    assert (tmp_path / "phi/trials.csv").read_text() == (tmp_path / "plain/trials.csv").read_text()


SQUARE = table([(0, 0, 1, 2), (1, 1, 3, 4)])
FIELD = {"left": 0, "bottom": 0, "right": 1, "top": 1, "columns": 2, "rows": 2, "headings": 1}
FAULTS = [
    ("x,y,light\n0,0,1\n", 'line 1: the header has no column "sound"'),
    ("x,y,light,sound\n", "no readings of light"),
    (SQUARE.replace("sound", "sound,Light"), "more than one column could be light"),
    (SQUARE.replace("x", "x (in)"), 'the unit of "x (in)"'),
    (SQUARE + "2,2,nan,1\n", "line 4: light must be a finite number"),
    (SQUARE + ",2,1,1\n", "line 4: x is missing"),
    (SQUARE + "#DIV/0!,2,1,1\n", 'line 4: x must be a number, not "#DIV/0!"'),
    (SQUARE + "2,2,1\n", "line 4: sound is missing"),
    ("time stamp x y light sound n\n9 0 0 1 2 3\n", "line 2: there are 6 cells under 7 titles"),
    (SQUARE + "0,5,2,1,1\n", "line 4: there are more cells than the header's 4"),
    (SQUARE + '2,2,"1,234",1\n', 'line 4: the comma in "1,234" may mark decimals or thousands'),
    (SQUARE + '2,2,"1,234.5",1\n', "no mark between thousands"),
    (SQUARE + '2,2,"1,1\n3,3,1,1\n', "line 4: a quotation mark is out of place"),
    (table([(0, 0, 1, 2), (1, 0, 3, 4)]), "must cover an area, but y is 0 in all"),
    (SQUARE, "y from 0 to 1 m, and miss every start cell: put the source at (0, 0)"),
    (table(IN_CM, HEADER), "span 100 m, over 40 times the start grid; if they are not in metres"),
    (TEXT + "0,0,,1,1\n", "line 26: heading is missing"),
    (TEXT.replace("_deg", "") + "0,0,12.34,1,1\n", "title the column heading_deg or heading_rad"),
    (
        json.dumps(dict.fromkeys(["light", "sound"], FIELD | {"values": [1, 2, 3]})),
        "light.values holds 3 numbers, but rows x columns x headings is 4",
    ),
    (
        json.dumps(dict.fromkeys(["light", "sound"], FIELD | {"values": "/" * 20 + "/w=="})),
        "light.values[0] must be a finite number",
    ),
]


@pytest.mark.parametrize(("content", "cause"), FAULTS, ids=[cause for _, cause in FAULTS])
def test_a_fault_is_named(content, cause):
    assert cause in refusal(content)


def successes(folder, *options):
    """Whether each trial succeeded, by the senses that it had."""
    hebbd("run", "arena-success", "--trials", 40, "--threads", 2, "--out", folder, *options)
    outcomes = defaultdict(list)
    with (folder / "trials.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            outcomes[row["senses"]].append(row["outcome"] == "success")
    return outcomes


@pytest.mark.optimised_only
def test_the_exported_fields_give_the_built_in_success_rates(tmp_path):
    with (tmp_path / "fields.csv").open("w") as file:
        subprocess.run([HEBBD, "map", "export", "open-floor"], stdout=file, check=True)
    built_in = successes(tmp_path / "built-in")
    read_back = successes(tmp_path / "read-back", "--map", tmp_path / "fields.csv")
    assert len(built_in) == 3
    for senses, ours in built_in.items():
        theirs = read_back[senses]
        assert ours != theirs, "the map was not used"
        error = math.sqrt((np.var(ours) + np.var(theirs)) / len(ours))
        assert abs(np.mean(ours) - np.mean(theirs)) < 2.58 * error, senses
