"""The three formats of a maze, as people and their programs save them."""

import json
import math

import jsonschema
import pytest
from daemon import hebbd
from map_files import BOX, LONG, SHORT, WALLS, XML, convert, refusal


def test_the_short_header():
    maze = convert(SHORT)
    assert maze["walls"] == WALLS
    assert maze["start"] == {"x": 30, "y": 40, "heading": pytest.approx(math.pi / 2)}
    assert maze["goal"] == {"x": 170, "y": 20, "radius": 5}
    assert (maze["params"]["on_contact"], maze["params"]["eval_ticks"]) == ("stop", 400)


def test_the_long_header_adds_its_flag_and_step_limit():
    expected = convert(SHORT)
    expected["params"] |= {"on_contact": "end", "eval_ticks": 650}
    assert convert(LONG) == expected


@pytest.mark.parametrize("header", ["{}\n30 40\n0\n9 9\n", "0\n400\n{}\n30 40\n0\n9 9\n5 5\n"])
@pytest.mark.parametrize("count", [0, 1, 2])
def test_a_count_that_could_be_the_flag(header, count):
    maze = convert(header.format(count) + "1 2 3 4\n" * count)
    assert (maze["walls"], maze["start"]["x"]) == ([[1, 2, 3, 4]] * count, 30)


def test_the_xml():
    maze = convert(XML)
    assert maze["walls"] == WALLS
    assert maze["start"] == {"x": 30, "y": 40, "heading": pytest.approx(-math.pi / 2)}
    assert maze["lap_center"] == {"x": 100, "y": 41}
    assert maze["params"]["ray_length"] == 350


SAVED = {
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16, big end": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "blank lines": lambda text: "\n \n" + text.replace("\n", " \n\n"),
    "no last line end": str.rstrip,
}


@pytest.mark.parametrize("save", SAVED)
@pytest.mark.parametrize("text", [SHORT, LONG, XML, json.dumps(BOX, indent=1)], ids=range(4))
def test_how_a_file_is_saved_changes_nothing(text, save):
    assert convert(SAVED[save](text)) == convert(text)


TYPED = {
    "comments": lambda text: "# x y heading\n" + text.replace("\n", " # 1 2, größer\n"),
    "latin-1": lambda text: ("# Größe\n" + text).encode("latin-1"),
    "title": lambda text: "Maze 2, with 4 walls\n" + text,
    "tabs": lambda text: text.replace(" ", "\t"),
    "one line": lambda text: text.replace("\n", " "),
    "padded cells": lambda text: text.replace(" ", ",").replace("\n", ",,\n"),
    "comma and space": lambda text: text.replace(" ", ", "),
    "decimal commas": lambda text: text.replace(" ", ";").replace(".", ","),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
}


@pytest.mark.parametrize("retype", TYPED)
@pytest.mark.parametrize("text", [SHORT, LONG], ids=["short", "long"])
def test_how_a_text_maze_is_typed_changes_nothing(text, retype):
    assert convert(TYPED[retype](text)) == convert(text)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("utf-8", "utf-16"),
        ("<Map>", "<!DOCTYPE Map><Map><!-- größer -->"),
        ("<X>30<", "<X>\n +3E1 <"),
        ("RelX", "relx"),
        ('"Wall"', "'wall'"),
        ("<Angle>0</Angle>", ""),
    ],
)
def test_how_the_xml_is_typed_changes_nothing(old, new):
    assert convert(XML.replace(old, new)) == convert(XML)


def box(**members):
    return json.dumps(BOX | members)


GATE = {"name": "a", "kind": "lap", "line": [5, 0, 5, 9]}
FAULTS = [
    ("", "empty"),
    (b"PK\x03\x04\x00\x00", "not text"),
    ("0.1,0.2,0.3,0.4\n" * 3, "header that names x, y, light and sound"),
    ("5" + SHORT[1:], "line 1: the wall count is 5, but the file lists 4"),
    (LONG + "1 2 3 4\n", "line 3: the wall count is 4, but the file lists 5"),
    ("4.5" + SHORT[1:], "line 1: the wall count must be a whole number"),
    (SHORT.replace("0 0 1200 0", "0 0 1200"), "line 5: a wall needs 4 numbers, and has 3"),
    (SHORT.replace("\n90", "\nnan"), "line 3: the heading must be a finite number"),
    (SHORT.replace("170", "1e999"), "line 4: the goal must be a finite number"),
    (SHORT.replace("170", "0x10"), 'line 4: the goal must be a number, not "0x10"'),
    (SHORT.replace("1200", "1,200"), 'line 5: "1,200" has a comma, but a number on line 6'),
    (SHORT.replace("1200", "1,200").replace(".5", ""), "may mark decimals or thousands"),
    ("4\n30 40\n", "ends before the heading"),
    (SHORT.replace("30 40", "30 3"), "line 2: the start (30, 3) is inside a wall"),
    ("# mine\n" + LONG.replace("30 40", "30 75"), "(8) of the one on line 11, from (1200, 80.5)"),
    (XML.replace("<Y>40</Y>", "<Y>80</Y>"), "line 3: the start (30, 80) is inside a wall"),
    (XML.replace("<Y>40</Y>", "<Y>80</Y>"), "(1) of the one on line 6, from (1200, 80.5)"),
    (box(start={"x": 30, "y": 75, "heading": 0}), "of walls[2], from (1200, 80.5)"),
    ("\n" + XML.replace("<Y>40</Y>", "<Y>INF</Y>"), "line 4: Y must be a finite number"),
    (XML.replace("<RelY>0</RelY>", ""), "line 4: this wall has no <RelY>"),
    (XML.replace("<Y>40</Y>", "<X>40</X>"), "line 3: <X> is given twice"),
    (
        XML.replace('"Point"', '"Road"'),
        'line 8: the Type of an <Entity> is Wall or Point, not "Road"',
    ),
    (XML.replace("</Map>", ""), "bad XML"),
    ("<Map/>", "no <Robot>"),
    ("<svg/>", "holds a <svg>, not a <Map>"),
    (box(walls=[[0, 0, 1]]), "walls[0]"),
    (box(wals=[]), 'did you mean "walls"'),
    (box(params={"robot_radios": 3}), 'did you mean "robot_radius"'),
    (box(gates=[GATE | {"name": "é" * 40}]), "gates[0].name is longer than 63 bytes"),
    (box(gates=[GATE | {"line": [1, 1, 1, 1]}]), "gates[0].line has no length"),
    (box(autopilot=[[600, 40], [600, 400]]), "the autopilot crashes into walls[2]"),
    ("// my maze\n" + box(), "invalid JSON"),
]


@pytest.mark.parametrize(("content", "cause"), FAULTS, ids=[cause for _, cause in FAULTS])
def test_a_fault_is_named(content, cause):
    assert cause in refusal(content)


def test_a_file_that_cannot_be_read_is_named(tmp_path):
    assert "absent.txt: No such file" in refusal("", path=tmp_path / "absent.txt")
    assert "Is a directory" in refusal("", path=tmp_path)


def test_what_is_printed_fits_the_schema_and_converts_to_itself():
    schema = json.loads(hebbd("map", "schema").stdout)
    jsonschema.Draft202012Validator.check_schema(schema)
    exported = [hebbd("map", "export", name).stdout for name in ("two-detours", "generated")]
    table = "x,y,light,sound\n0,0,1,2\n1,-1,3,4\n"
    for text in [SHORT, XML, table, '{"builtin": "open-floor"}', *exported]:
        printed = convert(text)
        jsonschema.validate(printed, schema)
        assert convert(json.dumps(printed)) == printed


@pytest.mark.parametrize(
    ("name", "value"), [("track_seed", 3), ("track_detours", 4), ("track_shape", "winding")]
)
def test_a_tracks_parameter_is_refused_if_the_map_was_forgotten(client, name, value):
    params, experiment = {name: value}, {"world": "maze", "trials": 1}
    fixed = client.create(map="two-detours", params=params)
    calls = [
        ("session.create", {"world": "maze", "params": params}),
        ("session.fork", {"session": client.create(), "params": params}),
        ("experiment.start", {"spec": experiment | {"params": params}}),
        ("experiment.start", {"spec": experiment | {"axes": {name: [value]}}}),
    ]
    for method, arguments in calls:
        message = client.refusal(method, **arguments).message
        assert f'{name} has an effect only on the map "generated"' in message, method
    # A robot may leave a generated track with its parameters, and they may all be repeated.
    generated = client.create(map="generated", params=params)
    client.call("session.fork", session=generated, map="two-detours")
    client.call("session.fork", session=fixed, params=client.field(fixed, "params"))


def test_an_exported_track_is_the_one_that_its_seed_generates(client):
    track = json.loads(hebbd("map", "export", "generated", "--seed", 12).stdout)
    hashes = []
    for map_, track_seed in [(track, 0), ("generated", 12), ("generated", 13)]:
        session = client.create(map=map_, params={"track_seed": track_seed}, seed=1)
        client.call("session.step", session=session, ticks=2000)
        hashes.append(client.field(session, "hash"))
    assert hashes[0] == hashes[1] != hashes[2]


def test_an_exported_track_has_the_detours_and_shape_that_were_asked_for(client):
    params = {"track_seed": 3, "track_detours": 4, "track_shape": "winding"}
    options = [f"--set={name}={value}" for name, value in params.items()]
    track = json.loads(hebbd("map", "export", "generated", *options).stdout)
    scene = client.field(client.create(map="generated", params=params), "scene")
    assert track["walls"] == scene["walls"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("generated --set track_detour=4", 'did you mean "track_detours"'),
        ("generated --set ray_count=4", "ray_count does not change the track"),
        ("generated --set track_seed=4 --seed 5", "not both"),
        ("two-detours --set track_detours=4", "are for hebbd map export generated"),
    ],
)
def test_an_export_ignores_no_option(arguments, cause):
    done = hebbd("map", "export", *arguments.split(), check=False)
    assert cause in done.stderr and not done.stdout


def test_a_text_maze_runs_with_its_own_robot_and_goal(client):
    client.call(
        "map.put", name="corridor", map=SHORT.replace("\n90", "\n0").replace("170 20", "171 40")
    )
    session = client.create(map="corridor", controller="client")
    assert client.field(session, "sensors")["ranges"][::2] == pytest.approx([40.5, 100, 40])
    step = client.call("session.step", session=session, ticks=400, action=0, fields=["outcome"])
    assert (step["tick"], step["outcome"]) == (math.ceil((171 - 5 - 30) / 3), "success")
    assert "autopilot" in client.refusal("session.create", world="maze", map="corridor").message
