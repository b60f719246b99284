"""Maps at their limits load, and those past them are refused, within a cap on memory."""

import json
import resource

import pytest
from map_files import XML, entity, refusal, try_convert

pytestmark = pytest.mark.optimised_only

WALLS_MAX = 200_000
TEXT_MAX = 64 << 20


def cap():
    """The bound on CPU seconds only ends work that grows faster than its input."""
    resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def walls(count):
    return [
        [i % 500 * 90, i // 500 * 90, i % 500 * 90 + 50, i // 500 * 90 + 9] for i in range(count)
    ]


def as_json(count):
    return json.dumps({"walls": walls(count), "start": {"x": -50, "y": -50, "heading": 0}})


def as_text(count):
    return f"{count}\n-50 -50\n0\n-20 -20\n" + "".join(
        "{} {} {} {}\n".format(*w) for w in walls(count)
    )


def as_xml(count):
    entities = "".join(entity("Wall", *wall) for wall in walls(count))
    return f"<Map><Robot><X>-50</X><Y>-50</Y></Robot>\n{entities}</Map>"


@pytest.mark.parametrize("write", [as_json, as_text, as_xml])
def test_the_most_walls_load_and_one_more_is_refused(write):
    output, message = try_convert(write(WALLS_MAX), preexec_fn=cap)
    assert not message and json.loads(output)["walls"] == walls(WALLS_MAX)
    assert str(WALLS_MAX) in refusal(write(WALLS_MAX + 1), preexec_fn=cap)


def with_doctype(declarations, use):
    return XML.replace("<Map>", f"<!DOCTYPE Map [{declarations}]><Map>").replace(">30<", f">{use}<")


NESTED = '<!ENTITY e0 "1">' + "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(12))
HUGE = {"left": 0, "bottom": 0, "right": 1, "top": 1, "values": []}
HUGE |= dict.fromkeys(["columns", "rows", "headings"], 4_000_000)
PAST_LIMITS = {
    "line 2: a DOCTYPE that may declare entities is refused": lambda: with_doctype(NESTED, "&e12;"),
    "undefined entity": lambda: XML.replace(">30<", ">&thirty;<"),
    "a tag or comment is longer": lambda: "<Map " + "".join(f'a{i}="" ' for i in range(10**6)),
    "<Robot> is none of": lambda: "<Map>" + "<Robot>" * 10**6,
    "more than 2000000 values": lambda: '{"walls":[' + "0," * (30 << 20) + "0]}",
    "past the limit of 4000000": lambda: json.dumps({"light": HUGE, "sound": HUGE}),
    "past the limit of 200000 walls": lambda: "5\n0 0\n0\n1 1\n" + "1 2 3 4\n" * 10**6,
    "past the limit of 2000000 rows": lambda: "x,y,light,sound\n" + "1,2,3,4\n" * (7 << 20),
    "is never closed": lambda: 'x,y,light,sound\n"' + "1,2,3,4\n" * 10**6,
    f"larger than the limit of {TEXT_MAX} bytes": lambda: " " * (TEXT_MAX + 1),
}


@pytest.mark.parametrize("cause", PAST_LIMITS)
def test_input_past_a_limit_is_refused(cause):
    assert cause in refusal(PAST_LIMITS[cause](), preexec_fn=cap)


def test_an_entity_never_reads_a_file(tmp_path):
    (tmp_path / "x.txt").write_text("30")
    text = with_doctype(f'<!ENTITY x SYSTEM "{(tmp_path / "x.txt").as_uri()}">', "&x;")
    assert "DOCTYPE" in refusal(text)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.txt").open("w") as file:
        file.truncate(1 << 34)
    assert "larger than the limit" in refusal("", path=tmp_path / "huge.txt", preexec_fn=cap)


def test_a_few_readings_on_a_vast_grid_make_a_small_map():
    text = "x_mm,y_mm,light,sound\n" + "".join(f"{i},{-i},1,2\n" for i in range(1900))
    output, message = try_convert(text, preexec_fn=cap)
    assert not message and len(output) < 100 * len(text)
