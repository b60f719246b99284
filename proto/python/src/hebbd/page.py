"""The address of the daemon's page, as the user's browser must ask for it."""

import os
from urllib.parse import urljoin, urlsplit


def through_proxy(reached_at: str) -> str:
    """`reached_at` is where this process reaches the page. The result ends with a slash.

    Under JupyterHub, the browser is on another machine, and reaches this one's 127.0.0.1 through
    jupyter-server-proxy. The result is then only a path, unless the hub knows its own address.
    """
    parts = urlsplit(reached_at)
    if parts.hostname not in ("127.0.0.1", "0.0.0.0") or parts.path != "/":
        return reached_at
    if pattern := os.environ.get("HEBBD_PROXY_URL"):
        return pattern.replace("{port}", str(parts.port or 80)).rstrip("/") + "/"
    if prefix := os.environ.get("JUPYTERHUB_SERVICE_PREFIX"):
        path = f"{prefix.rstrip('/')}/proxy/{parts.port or 80}/"
        return urljoin(os.environ.get("JUPYTERHUB_PUBLIC_URL", ""), path)
    return reached_at
