"""Micromouse mazes in text."""

import math

import numpy as np
import pytest
from map_files import convert, refusal

MAZE = """\
o---o---o---o
| G |       |
o   o   o---o
|         S |
o---o---o---o
"""


def test_walls_are_joined_and_the_start_faces_an_open_side():
    maze = convert(MAZE)
    assert sorted(maze["walls"]) == [
        [0, 0, 540, 0],
        [0, 360, 0, 0],
        [0, 360, 540, 360],
        [180, 360, 180, 180],
        [360, 180, 540, 180],
        [540, 360, 540, 0],
    ]
    assert maze["start"] == {"x": 450, "y": 90, "heading": pytest.approx(math.pi)}
    assert maze["goal"] == {"x": 90, "y": 270, "radius": 90}


SAME = {
    "plus signs": MAZE.replace("o", "+"),
    "narrow": "+--+--+--+\n|G |     |\n+  +  +--+\n|       s|\n+--+--+--+",
    "windows": MAZE.replace("\n", "  \r\n").encode("utf-16"),
    "title and caption": "Final, 2019\n-----------\n\n" + MAZE + "\nShortest path: 3\n",
    "indented and double spaced": "  " + MAZE.replace("\n", "\n\n  "),
}


@pytest.mark.parametrize("name", SAME)
def test_how_a_maze_is_typed_changes_nothing(name):
    assert convert(SAME[name]) == convert(MAZE)


def test_with_no_marks_the_start_is_in_the_corner_and_the_goal_is_the_central_room():
    side, cells, posts = "o---" * 4 + "o\n", "|" + " " * 15 + "|\n", "o   " * 4 + "o\n"
    maze = convert(side + posts.join([cells] * 4) + side)
    assert maze["start"] == {"x": 90, "y": 90, "heading": pytest.approx(math.pi / 2)}
    assert maze["goal"] == {"x": 360, "y": 360, "radius": 180}
    assert "goal" not in convert(MAZE.replace("G", " "))


@pytest.mark.parametrize("seed", range(3))
def test_the_walls_cover_just_what_was_drawn(seed):
    north, west = np.random.default_rng(seed).random((2, 8, 12)) < 0.5
    north[0] = west[:, 0] = True
    north[:, -1] = west[-1] = False
    lines = []
    for above, beside in zip(north, west, strict=True):
        lines.append("".join("o---" if wall else "o   " for wall in above))
        lines.append("".join("|   " if wall else "    " for wall in beside))
    covered = np.zeros((2, 8, 12), int)
    for x1, y1, x2, y2 in np.array(convert("\n".join(lines[:-1]))["walls"]) // 180:
        covered[0, 7 - y1, x1:x2] += 1
        covered[1, 7 - y1 : 7 - y2, x1] += 1
    assert (covered == [north, west]).all()


FAULTS = {
    "line 3, column 9: a micromouse maze has a post here": MAZE.replace("o   o---o", "o    ---o"),
    "line 3, column 11: a micromouse maze has a whole wall": MAZE.replace(" o---o", " o- -o"),
    'has S, G or a space here, not "X"': MAZE.replace("G", "X"),
    "line 4: the maze has a second start": MAZE.replace("G", "S"),
    "must fill a rectangle": MAZE.replace("S", "G"),
    "ends without its last line of posts": MAZE[:-14],
    "a file holds one maze": MAZE + "\n" + MAZE,
    "wider than the limit of 256": "o---" * 257 + "o\n|\n",
    "longer than the limit of 256": "o-o\n| |\n" * 257 + "o-o\n",
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_is_named(cause):
    assert cause in refusal(FAULTS[cause])
