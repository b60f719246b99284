"""Starting and stopping the daemon, and the owner's token."""

import json
import signal
import stat
import subprocess
import urllib.error
import urllib.request

import pytest
import websockets
from daemon import HEBBD, RpcError, environment, eventually, hebbd


def post(daemon, token, method, **params):
    call = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    request = urllib.request.Request(daemon.url + "rpc", call.encode(), headers)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return json.load(reply)


def test_the_data_folder_is_private_and_the_token_unlogged(daemon, client):
    client.create()
    for path in (daemon.data / "token", *daemon.data.glob("hebbd.sqlite*")):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert daemon.token not in daemon.log() + daemon.url


def test_a_websocket_must_log_in(daemon):
    with daemon.connect(token=None) as stranger:
        assert stranger.refusal("session.list").kind == "unauthorized"
    with daemon.connect(token=None) as stranger:
        assert stranger.refusal("auth.login", token=daemon.token[:-1]).kind == "unauthorized"
    with daemon.connect(token=None) as client:
        client.call("auth.login", token=daemon.token)
        assert client.create()
    with pytest.raises(websockets.InvalidStatus, match="401"):
        daemon.connect(token="wrong")


def test_post_reaches_the_same_sessions(daemon, client):
    session = post(daemon, daemon.token, "session.create", world="maze")["result"]["session"]
    step = post(daemon, daemon.token, "session.step", session=session, ticks=900, fields="hash")
    assert step["result"]["hash"] == client.field(session, "hash")
    refusal = post(daemon, daemon.token, "session.subscribe", session=session)["error"]
    assert "WebSocket" in refusal["message"]
    for token in (None, "wrong"):
        with pytest.raises(urllib.error.HTTPError, match="401"):
            post(daemon, token, "session.list")


def test_the_environment_overrides_the_token(start_daemon):
    daemon = start_daemon(env={"HEBBD_TOKEN": "chosen"})
    assert post(daemon, "chosen", "session.list")["result"]["sessions"] == []
    with pytest.raises(urllib.error.HTTPError, match="401"):
        post(daemon, hebbd("token", "--data", daemon.data).stdout.strip(), "session.list")


def test_the_default_folder_follows_xdg_and_the_link_signs_in(tmp_path):
    command = [HEBBD, "serve", "--listen", "127.0.0.1:0", "--show-link"]
    env = environment({"XDG_STATE_HOME": str(tmp_path / "state")})
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        link = process.stdout.readline()
        url, token = (
            (tmp_path / "state/hebbd" / name).read_text().strip() for name in ("url", "token")
        )
        process.terminate()
    assert link == f"{url}#token={token}&start=maze\n"


def test_a_busy_port_and_a_busy_folder_are_refused(daemon, client, tmp_path):
    port = hebbd("serve", "--listen", daemon.address, "--data", tmp_path, check=False)
    folder = hebbd("serve", "--listen", "127.0.0.1:0", "--data", daemon.data, check=False)
    assert (port.returncode, folder.returncode) == (1, 1)
    assert "in use" in port.stderr
    assert "another hebbd" in folder.stderr
    assert client.create()


@pytest.mark.threads
def test_sigterm_answers_calls_under_way_and_keeps_what_they_did(start_daemon):
    daemon = start_daemon()
    with daemon.connect() as client, daemon.connect() as viewer:
        session = client.create(controller="hebb", params={"train_ticks": 10**9})
        viewer.call("session.subscribe", session=session)
        step = client.send("session.step", session=session, ticks=10**9)
        reached = eventually(lambda: viewer.call("session.list")["sessions"][0]["tick"])
        daemon.process.send_signal(signal.SIGTERM)
        with pytest.raises(RpcError, match="unavailable"):
            client.result(step)
        with pytest.raises(websockets.ConnectionClosed, match="1001"):
            client.receive()
    assert daemon.process.wait() == 0, daemon.log()
    with start_daemon().connect() as client:
        assert client.field(session, "tick") >= reached


def test_mistakes_on_the_command_line_are_named():
    for arguments, words in [
        (["serv"], '"serve"'),
        (["serve", "--lisen", "x"], "--lisen"),
        (["serve", "--threads", "many"], "--threads"),
        (["verify"], "FILE"),
    ]:
        refusal = hebbd(*arguments, check=False)
        assert refusal.returncode == 2
        assert words in refusal.stderr
