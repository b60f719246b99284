"""What a notebook's cell shows of a session, and of results."""

import html
from contextlib import closing

from .connection import Connection
from .errors import HebbdError
from .rules.placeholder import unlocked
from .values import Json

# A frame cannot see into a sandbox, so the report tells it how tall to be.
_ASK_HEIGHT = """const { port1, port2 } = new MessageChannel();
port1.onmessage = ({ data }) => { this.style.height = Number(data) + 'px'; };
this.contentWindow.postMessage('height', '*', [port2]);"""
_TELL_HEIGHT = """<script>onmessage = ({ ports: [port] }) => {
const tell = () => port.postMessage(document.documentElement.offsetHeight + 20);
if (port) new ResizeObserver(tell).observe(document.body);
};</script>"""


def live_view(page: str, session: str) -> str:
    source = html.escape(f"{page}&embed")
    return (
        f'<iframe src="{source}" title="hebbd session {session}"'
        ' style="width:100%;max-width:720px;height:480px;border:0"></iframe>'
    )


def figures(like: Connection, summary: Json) -> str:
    """The report, whole, so that the notebook still shows it when there is no daemon."""
    params = {"spec": unlocked(summary["spec"]), "rows": [], "summary": summary}
    try:
        with closing(like.clone()) as connection:  # which tries once, and keeps no cell waiting
            report = connection.exchange("experiment.report", params)["html"]
    except HebbdError as fault:
        return f"<p>The figures need a daemon: {html.escape(str(fault))}</p>"
    return (
        f'<iframe srcdoc="{html.escape(report + _TELL_HEIGHT)}" title="hebbd report"'
        f' sandbox="allow-scripts allow-downloads" onload="{html.escape(_ASK_HEIGHT)}"'
        ' style="width:100%;max-width:1000px;height:720px;border:0"></iframe>'
    )
