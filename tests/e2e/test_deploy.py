"""The daemon behind each proxy that we describe, over TLS."""

import contextlib
import json
import os
import re
import socket
import ssl
import subprocess
import sys
from functools import partial
from types import SimpleNamespace

import pytest
from daemon import PATIENCE, ROOT, environment, eventually, hebbd
from lab import http
from manual import block
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

pytestmark = pytest.mark.heavy

# A site named localhost gets its certificate from Caddy's own authority. This keeps Caddy to one
# port on loopback, and out of the machine's trust store.
CADDY = """{
    admin off
    auto_https disable_redirects
    skip_install_trust
    default_bind 127.0.0.1
}
"""
NGINX = """daemon off; master_process off; pid pid; events {}
http { access_log off; client_body_temp_path .; proxy_temp_path .;
  fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server { listen 127.0.0.1:PORT ssl; ssl_certificate root.crt; ssl_certificate_key key; LOCATION }
}
"""


def from_the_manual(language, daemon):
    return block("server.md", language).replace("127.0.0.1:4322", daemon.address)


def caddy_of_the_manual(folder, port, daemon):
    site = from_the_manual("caddy", daemon).replace("lab.example.org", f"localhost:{port}")
    (folder / "Caddyfile").write_text(CADDY + site)
    return ["caddy", "run"]


def caddy_of_the_containers(folder, port, daemon, prefix):
    (folder / "Caddyfile").write_text(f"{CADDY}import {ROOT}/docker/Caddyfile\n")
    settings = [f"SITE=localhost:{port}", f"PREFIX={prefix}", f"UPSTREAM={daemon.address}"]
    return ["env", *settings, "caddy", "run"]


def nginx_of_the_manual(folder, port, daemon):
    certify = "openssl req -x509 -noenc -keyout key -out root.crt -subj /CN=localhost"
    certify += " -addext subjectAltName=DNS:localhost"
    subprocess.run(certify.split(), cwd=folder, check=True)
    settings = NGINX.replace("PORT", str(port))
    (folder / "conf").write_text(settings.replace("LOCATION", from_the_manual("nginx", daemon)))
    return ["nginx", "-p", folder, "-c", "conf", "-e", "stderr"]


PROXIES = {
    "caddy": (caddy_of_the_manual, "/sim"),
    "nginx": (nginx_of_the_manual, "/sim"),
    "compose": (partial(caddy_of_the_containers, prefix=""), ""),
    "compose with a prefix": (partial(caddy_of_the_containers, prefix="/lab/sim"), "/lab/sim"),
}


@pytest.fixture(scope="module", params=PROXIES)
def site(request, daemon, tmp_path_factory):
    prepare, prefix = PROXIES[request.param]
    folder = tmp_path_factory.mktemp("proxy")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    origin = f"https://localhost:{port}"
    site = SimpleNamespace(name=request.param, origin=origin, url=f"{origin}{prefix}/")

    def answers():
        with contextlib.suppress(OSError, StopIteration):
            site.authority = next(folder.rglob("root.crt"))
            site.context = ssl.create_default_context(cafile=site.authority)
            return http(site.url + "healthz", context=site.context) == (200, "ok\n")

    env = environment({"XDG_DATA_HOME": str(folder), "XDG_CONFIG_HOME": str(folder)})
    with subprocess.Popen(prepare(folder, port, daemon), cwd=folder, env=env) as proxy:
        try:
            eventually(answers)
            yield site
        finally:
            proxy.terminate()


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


def test_python_connects_by_a_sign_in_link(daemon, site):
    script = "import hebbd, sys; print(hebbd.connect(sys.argv[1]).create('maze').url)"
    command = [sys.executable, "-c", script, f"{site.url}#token={daemon.token}"]
    env = environment({"SSL_CERT_FILE": str(site.authority), "no_proxy": "*"})
    assert subprocess.check_output(command, env=env, text=True).startswith(f"{site.url}#session=")


def test_another_sites_page_is_refused(site):
    with pytest.raises(InvalidStatus, match="403"):
        open_socket(site, "https://elsewhere.test")


def test_a_sign_in_link_starts_a_robot_in_a_browser(daemon, site):
    name = f"student behind {site.name}"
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
