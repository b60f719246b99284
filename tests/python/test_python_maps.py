"""Map files given by their path."""

import gymnasium
import hebbd
import pytest
from PIL import Image

YAML = """image: /elsewhere/hall.png
resolution: 0.1
origin: [5, 5, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
"""


@pytest.fixture
def hall(tmp_path):
    Image.new("L", (31, 11), 254).save(tmp_path / "hall.png")
    (tmp_path / "hall.yaml").write_text(YAML)
    return tmp_path / "hall.yaml"


@pytest.mark.parametrize("given_as", [str, lambda path: path])
def test_a_path_is_a_map(client, hall, given_as):
    session = client.create("maze", "client", map=given_as(hall))
    assert session.observe("sensors")["sensors"]["ranges"][0] == pytest.approx(0.55)
    assert len(client.create_group("maze", "client", count=2, map=given_as(hall)).sessions) == 2


def test_the_yaml_may_have_tabs(client, hall):
    expected = client.read_map(hall)
    hall.write_text(YAML.replace(": ", ":\t").replace("\n", "\t# a note\n"))
    assert client.read_map(hall) == expected


def test_an_environment_takes_a_path(client, hall):
    with gymnasium.make("hebbd/Maze-v0", map=hall) as env:
        env.reset(seed=1)
        assert 5 < env.unwrapped.session.observe("pose")["pose"]["y"] < 6.1


def test_a_plain_word_is_a_name_even_beside_a_file(client, hall, monkeypatch):
    monkeypatch.chdir(hall.parent)
    hall.rename("hall")
    with pytest.raises(hebbd.NotFound):
        client.create("maze", "client", map="hall")


def test_the_columns_of_a_table_can_be_named(client, tmp_path):
    rows = [f"{x},{y},{phi},{phi},1\n" for x in (0, 1) for y in (0, -1) for phi in (0, 120, 240)]
    path = tmp_path / "readings.csv"
    path.write_text("x,y,phi,light,sound\n" + "".join(rows), "utf-16")
    with pytest.raises(hebbd.InvalidParams, match="phi"):
        client.create("arena", map=path)
    assert client.read_map(path, columns={"heading": "phi"})["light"]["headings"] == 3
    assert client.read_map(path, columns={"heading": None})["light"]["headings"] == 1
