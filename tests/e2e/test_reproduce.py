"""The built-in experiments' rates, and hebbd reproduce."""

import json
import math
import re

import pytest
from daemon import ROOT, hebbd
from experiments import summary_of

pytestmark = pytest.mark.optimised_only

# Not the built-in seed, whose results the docs show.
SEED = ["--seed", 20140730]


def rate(conditions, outcome, **where):
    chosen = [each for each in conditions if where.items() <= each["coordinates"].items()]
    trials = sum(each["trials"] for each in chosen)
    return sum(each["outcomes"][outcome]["count"] for each in chosen) / trials


def conditions_of(out, name, *options):
    hebbd("run", name, *SEED, *options, "--out", out)
    return summary_of(out)["conditions"]


def test_the_maze_s_comparison_over_a_thousand_trials(tmp_path):
    conditions = conditions_of(tmp_path, "maze-variants")
    assert {each["trials"] for each in conditions} == {1000}
    learners = ["RAAHN", "RNDFEAT 7", "RNDFEAT 30", "RNDFEAT 100"]
    optimal = [rate(conditions, "optimal", variant=name) for name in learners]
    assert 0.2 <= optimal[0] <= 0.45
    assert optimal[0] >= 4 * max(optimal[1:])
    at_once = [rate(conditions, "immediate_failure", variant=name) for name in learners]
    assert at_once == sorted(set(at_once))
    (hebb,) = (each for each in conditions if each["coordinates"]["variant"] == "HEBB")
    assert hebb["outcomes"]["detour"]["rate"] == hebb["measures"]["inner_detour"]["mean"] == 1


def test_the_arena_s_success_from_each_cell(tmp_path):
    conditions = conditions_of(tmp_path, "arena-success", "--trials", 150)
    light, sound, both = (rate(conditions, "success", senses=s) for s in ["light", "sound", "both"])
    assert light > sound > both > 0.75
    with_both = [each for each in conditions if each["coordinates"]["senses"] == "both"]
    assert len(with_both) == 49
    assert all(each["outcomes"]["success"]["count"] for each in with_both)


def test_the_spiking_network_fails_until_it_is_modular(tmp_path):
    conditions = conditions_of(tmp_path, "arena-spiking", "--trials", 96, "--set", "episodes=1")
    steady = {"outcome": "success", "teaching": "steady"}
    assert rate(conditions, variant="the paper's network", **steady) < 0.5
    assert rate(conditions, variant="the paper's network, sound alone", **steady) > 0.85
    assert rate(conditions, "success", variant="a layer for each sense", teaching="spikes") >= 0.97


def test_every_claim_is_judged_from_the_data_and_a_stopped_run_resumes(tmp_path):
    printed = hebbd("reproduce", "--trials", 1, *SEED, "--out", tmp_path).stdout
    verdicts = (tmp_path / "claims.json").read_bytes()
    claims = {claim["claim"]: claim for claim in json.loads(verdicts)["claims"]}
    assert all(claim in printed for claim in claims)
    folders = {folder.name for folder in tmp_path.iterdir() if folder.is_dir()}
    assert folders == {claim.get("in") for claim in claims.values()} - {None, "stdp-pairs"}

    cut = json.loads(verdicts)["trials_cut"]
    assert "cut to 1 " in cut and cut in printed
    for claim in claims.values():
        if claim.get("unit") == "percent" and claim["ours"]["value"] is not None:
            assert 0 <= claim["ours"]["low"] <= claim["ours"]["value"] <= claim["ours"]["high"] <= 1
    assert not re.search(r"\b(unbounded|inf|nan)\b", printed)
    assert claims["HEBB does the same whatever its initial weights"]["verdict"] == "can't tell"

    # One trial proves no rate, and what is not random needs no more.
    assert claims["HEBB never learns the optimal path"]["verdict"] == "can't tell"
    window = claims["Behaviours under 40 ms apart teach wrong synapses"]
    assert window["ours"]["value"] == pytest.approx(math.exp(-35 / 20), rel=1e-4)
    assert window["verdict"] == "holds"
    conditions = summary_of(tmp_path / "arena-success")["conditions"]
    lead = rate(conditions, "success", senses="light") - rate(conditions, "success", senses="sound")
    judged = claims["Sound alone does worse overall than light alone"]
    assert judged["ours"]["value"] == pytest.approx(lead)

    assert "--overwrite" in hebbd("reproduce", "--out", tmp_path, check=False).stderr
    for name in ["claims.json", "report.html", "arena-noise/summary.json"]:
        (tmp_path / name).unlink()
    resumed = hebbd("reproduce", "--trials", 1, *SEED, "--out", tmp_path).stderr
    assert "arena-noise" in resumed
    assert "maze-layouts" not in resumed
    assert (tmp_path / "claims.json").read_bytes() == verdicts


def test_a_number_from_a_paper_is_met_within_a_factor_of_one_and_a_half():
    checked = 0
    for claim in json.loads((ROOT / "server/claims/claims.json").read_text())["claims"]:
        number = re.fullmatch(r"(?:about )?([\d.]+)(%| times)(?: on its.*)?", claim["theirs"])
        if not number or claim["unit"] == "points" or float(number[1]) in {0, 100}:
            continue
        theirs = float(number[1]) / (100 if number[2] == "%" else 1)
        assert claim["above"] == pytest.approx(theirs / 1.5, rel=0.01), claim["claim"]
        most = min(1.5 * theirs, 1 if number[2] == "%" else math.inf)
        assert claim.get("below", 1) == pytest.approx(most, rel=0.01), claim["claim"]
        checked += 1
    assert checked >= 12


def test_a_part_is_judged_with_a_constant_changed(tmp_path):
    options = ["--trials", 2, "--set", "modulation_gain=1", "--set", "features=9"]
    printed = hebbd("reproduce", "maze-variants", "stdp-pairs", *options, "--out", tmp_path).stdout
    verdicts = json.loads((tmp_path / "claims.json").read_text())
    assert verdicts["changes"] == ["modulation_gain=1", "features=9"]
    assert {claim["in"] for claim in verdicts["claims"]} == {"maze-variants", "stdp-pairs"}
    assert "Run with modulation_gain=1." in printed
    assert "fitted: map, modulation_gain" in printed

    first = verdicts["claims"][0]
    assert "chance" not in first  # that is another experiment's
    assert first["constants"][:2] == [
        {"name": "map", "value": "two-detours", "source": "fitted"},
        {"name": "modulation_gain", "value": 1, "source": "fitted"},
    ]
    conditions = summary_of(tmp_path / "maze-variants")["conditions"]
    assert [each["coordinates"]["features"] for each in conditions[:4]] == [9, 7, 30, 100]


def test_a_change_that_turns_a_verdict_does_so_when_it_is_set_by_hand(tmp_path):
    def claims(out, *options):
        hebbd("reproduce", "arena-fields", "--trials", 30, *options, "--out", tmp_path / out)
        return json.loads((tmp_path / out / "claims.json").read_text())["claims"]

    varied = claims("all", "--vary", 50)
    tried = sorted(path.name for path in (tmp_path / "all/arena-fields/varied").iterdir())
    assert {"ripple_depth=0.0235", "ripple_depth=0.0705", "behaviour_0=keep"} <= set(tried)
    turning = sorted({turn["change"] for claim in varied for turn in claim["turned_by"]})
    assert 0 < len(turning) < len(tried)
    for change in turning[:3] + sorted(set(tried) - set(turning))[:2]:
        for usual, changed in zip(varied, claims(change, "--set", change), strict=True):
            turns = {turn["change"]: turn["verdict"] for turn in usual["turned_by"]}
            assert turns.get(change, usual["verdict"]) == changed["verdict"]
            assert turns.get(change) != usual["verdict"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["maze-variant"], 'did you mean "maze-variants"'),
        (["arena", "--set", "modulation_gain=1"], "would change nothing"),
        (["maze", "--set", "modulation_gain=1,2"], "one value"),
        (["maze", "--set", "modulation_gain=1", "--set", "modulation_gain=2"], "one value"),
        (["maze-tracks", "--map", "two-detours"], "would change nothing"),
        (["--set", "light_half_angle=999"], "arena-fields"),
    ],
)
def test_a_mistake_is_named_before_any_experiment_runs(tmp_path, words, cause):
    assert cause in hebbd("reproduce", *words, "--out", tmp_path, check=False).stderr
    assert not list(tmp_path.iterdir())
