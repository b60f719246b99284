"""The tutorial in a real kernel, and the live view through a real Jupyter proxy."""

import html
import json
import os
import re
import socket
import subprocess
import sys
import urllib.request
from contextlib import suppress

import nbformat
import pytest
from daemon import ROOT, eventually
from nbclient import NotebookClient
from websockets.sync.client import connect
from wire import call

pytestmark = pytest.mark.optimised_only

TUTORIAL = ROOT / "proto/examples/tutorial.ipynb"

AFTERWARDS = """
for each in session, mine, best:
    each.pause()
assert results.rates.ran.tolist() == ["built-in", "compiled"]
learning, frozen = (
    condition["curves"]["fields"]["absolute_reward"]["mean"][-1]
    for condition in damaged.summary["conditions"]
)
assert learning > 3 * frozen, (learning, frozen)
assert tested["evolved"] > 3 * tested["no learning"], tested
"""


def test_the_tutorial_runs_with_no_daemon_and_shows_what_it_says(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(TUTORIAL, 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    notebook.cells.append(nbformat.v4.new_code_cell(AFTERWARDS))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert shown.count('title="hebbd session') == 3 and shown.count('title="hebbd report"') == 2
    assert not any("Warning" in output.get("text", "") for output in outputs)
    assert (tmp_path / "state/hebbd/token").read_text().strip() not in nbformat.writes(notebook)


def test_the_tutorials_links_lead_somewhere():
    links = re.findall(r"\]\((\.\./[^)#]+)", TUTORIAL.read_text())
    assert links and all((TUTORIAL.parent / link).exists() for link in links)


@pytest.fixture
def jupyter(tmp_path):
    """A server under a prefix, as JupyterHub starts one. Gives its host."""
    pip = sys.executable, "-m", "pip", "install", "--quiet", "--no-compile"
    subprocess.run([*pip, "--target", tmp_path / "site", "jupyter-server-proxy"], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "jupyter_server", "--allow-root", "--ip=127.0.0.1"]
    command += [f"--port={port}", "--ServerApp.base_url=/user/ada/", "--IdentityProvider.token=t"]
    command += ["--ServerApp.jpserver_extensions=jupyter_server_proxy=True"]
    settings = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "HOME": str(tmp_path)}

    def is_listening():
        assert server.poll() is None
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen(command, env=settings, cwd=tmp_path) as server:
        try:
            eventually(is_listening)
            yield f"127.0.0.1:{port}"
        finally:
            server.terminate()


@pytest.mark.heavy
def test_the_live_view_passes_through_jupyters_proxy(jupyter, client, monkeypatch):
    monkeypatch.setenv("JUPYTERHUB_SERVICE_PREFIX", "/user/ada/")
    monkeypatch.setenv("no_proxy", "*")
    session = client.create("maze")
    source = html.unescape(re.search('src="([^"]*)"', session._repr_html_())[1])
    path, token = re.fullmatch(r"(/.*/)#.*&token=(\w+)&embed", source).groups()
    signed_in = {"Authorization": "token t"}  # to Jupyter, as a browser is by its cookie
    page = urllib.request.Request(f"http://{jupyter}{path}", headers=signed_in)
    assert "<title>" in urllib.request.urlopen(page).read().decode()

    url, origin = f"ws://{jupyter}{path}rpc", f"http://{jupyter}"
    with connect(url, origin=origin, additional_headers=signed_in) as browser:
        for method, params in (
            ("auth.login", {"token": token}),
            ("session.subscribe", {"session": session.id}),
        ):
            browser.send(json.dumps(call(method, **params)))
            assert "result" in json.loads(browser.recv(60))
