"""The daemon behind docker/Caddyfile: a real proxy, over TLS, at a path prefix."""

import contextlib
import json
import os
import re
import socket
import ssl
import subprocess
from types import SimpleNamespace

import pytest
from daemon import PATIENCE, ROOT, environment, eventually, hebbd
from lab import http
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

pytestmark = pytest.mark.heavy

# A site named localhost gets its certificate from Caddy's own authority. This keeps Caddy to one
# port on loopback, and out of the machine's trust store.
CONFINEMENT = """{
    admin off
    auto_https disable_redirects
    skip_install_trust
    default_bind 127.0.0.1
}
"""


@pytest.fixture(scope="module", params=["/lab/sim", ""])
def site(request, daemon, tmp_path_factory):
    folder = tmp_path_factory.mktemp("caddy")
    (folder / "Caddyfile").write_text(f"{CONFINEMENT}import {ROOT}/docker/Caddyfile\n")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        host = f"localhost:{probe.getsockname()[1]}"
    env = {"SITE": host, "PREFIX": request.param, "UPSTREAM": daemon.address}
    env |= {"XDG_DATA_HOME": str(folder), "XDG_CONFIG_HOME": str(folder)}
    url = f"https://{host}{request.param}/"

    def trust():
        with contextlib.suppress(OSError):
            authority = folder / "caddy/pki/authorities/local/root.crt"
            context = ssl.create_default_context(cafile=authority)
            return http(url + "healthz", context=context) == (200, "ok\n") and context

    with subprocess.Popen(["caddy", "run"], cwd=folder, env=environment(env)) as caddy:
        try:
            yield SimpleNamespace(url=url, origin=f"https://{host}", context=eventually(trust))
        finally:
            caddy.terminate()


def open_socket(site, origin):
    url = site.url.replace("https", "wss") + "rpc"
    return connect(url, ssl=site.context, origin=origin, proxy=None)


def test_the_page_its_assets_and_calls_pass_through(daemon, site):
    status, page = http(site.url.rstrip("/"), context=site.context)
    assets = re.findall(r'(?:src|href)="([^":#]+)"', page)
    assert status == 200 and len(assets) >= 2
    for asset in assets:
        assert not asset.startswith("/") and http(site.url + asset, context=site.context)[0] == 200
    call = {"jsonrpc": "2.0", "id": 1, "method": "auth.login", "params": {"token": daemon.token}}
    assert '"owner"' in http(site.url + "rpc", None, call, site.context)[1]
    with open_socket(site, site.origin) as websocket:
        websocket.send(json.dumps(call))
        assert json.loads(websocket.recv(PATIENCE))["result"]["user"] == "owner"
    statuses = [http(site.url + "metrics", t, None, site.context)[0] for t in (None, daemon.token)]
    assert statuses == [401, 200]


def test_another_sites_page_is_refused(site):
    with pytest.raises(InvalidStatus, match="403"):
        open_socket(site, "https://elsewhere.test")


def test_a_sign_in_link_starts_a_robot_in_a_browser(daemon, site):
    name = f"student {len(site.url)}"
    link = hebbd("user", "add", name, "--data", daemon.data, "--public-url", site.url).stdout
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--no-first-run"]
    flags += ["--disable-component-update", "--disable-sync", "--ignore-certificate-errors"]
    flags += [f"--user-data-dir={daemon.data}/{name}", "--remote-debugging-port=0"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    command = ["chromium", *flags, link.strip() + "&start=maze"]
    with daemon.connect() as owner, subprocess.Popen(command) as browser:
        try:
            frames = owner.call("server.info")["counts"]["frames_sent"]
            eventually(lambda: owner.call("session.list", owner=name)["sessions"])
            eventually(lambda: owner.call("server.info")["counts"]["frames_sent"] > frames + 10)
        finally:
            browser.terminate()
