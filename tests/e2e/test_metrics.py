"""/metrics."""

import subprocess

import pytest
from lab import enrol, http, make

ODD_NAME = 'ロボ "=1+1" \\ <img>'


@pytest.fixture(scope="module")
def token(daemon):
    return enrol(daemon, ODD_NAME)


def scrape(daemon, token):
    status, page = http(daemon.url + "metrics", token)
    assert status == 200
    lines = [line.rsplit(" ", 1) for line in page.splitlines() if not line.startswith("#")]
    return {name: float(value) for name, value in lines}


def test_figures_follow_what_is_done(daemon, token):
    before = scrape(daemon, daemon.token)
    with daemon.connect(token) as client:
        client.call("session.step", session=client.create("maze"), ticks=2000)
        client.refusal("session.get", session="0")
        after = scrape(daemon, daemon.token)
    label = r'{user="ロボ \"=1+1\" \\ <img>"}'
    for name, growth in {
        "hebbd_stored_sessions": 1,
        'hebbd_calls_total{result="ok"}': 2,
        'hebbd_calls_total{result="not_found"}': 1,
        "hebbd_user_sessions" + label: 1,
        "hebbd_user_connections" + label: 1,
    }.items():
        assert after[name] - before[name] == growth, name
    assert after["hebbd_user_quota_sessions" + label] == 20000
    assert 0 < after["hebbd_user_cpu_seconds_total" + label] < 60


def test_it_needs_a_token_and_shows_a_member_no_one_else(daemon, client, token):
    link = client.call("share.link", **make(client, "session"))["token"]
    assert [http(daemon.url + "metrics", t)[0] for t in (None, "wrong", link)] == [401, 401, 403]
    assert 'hebbd_user_sessions{user="owner"}' in scrape(daemon, daemon.token)
    seen = scrape(daemon, token)
    assert "hebbd_connections" in seen and not any('"owner"' in name for name in seen)


@pytest.mark.heavy
def test_promtool_accepts_it(daemon, token):
    for each in (daemon.token, token):
        page = http(daemon.url + "metrics", each)[1]
        subprocess.run(["promtool", "check", "metrics"], input=page.encode(), check=True)
