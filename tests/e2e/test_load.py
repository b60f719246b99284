"""The short forms of tests/load. Their times are left to the long forms, on a quiet machine."""

import importlib

import pytest
from daemon import ROOT


@pytest.mark.parametrize(
    ("name", "size"),
    [
        pytest.param("crowd", 200, marks=pytest.mark.optimised_only),
        pytest.param("abuse", 400, marks=pytest.mark.optimised_only),
        pytest.param("limits", 2, marks=pytest.mark.optimised_only),
        pytest.param("fairness", 40, marks=pytest.mark.optimised_only),
        pytest.param("neighbours", 8, marks=pytest.mark.optimised_only),
        pytest.param("soak", 1, marks=pytest.mark.threads),
    ],
)
def test_load(monkeypatch, name, size):
    monkeypatch.syspath_prepend(ROOT / "tests/load")
    figures = [f for f in importlib.import_module(name).run(size) if not f.is_timing]
    assert figures and [str(figure) for figure in figures if not figure.is_met()] == []
