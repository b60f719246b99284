"""What a notebook's cell shows of a session, and of results."""

import html
from contextlib import closing

from .connection import Connection
from .errors import HebbdError
from .rules.placeholder import unlocked
from .values import Json

# The notebook cannot measure what is in a sandboxed frame, so the report sends it its height.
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


def figures(connection: Connection, summary: Json) -> str:
    """The whole report is embedded, so that the notebook still shows it with no daemon."""
    params = {"spec": unlocked(summary["spec"]), "rows": [], "summary": summary}
    try:
        with closing(connection.clone()) as clone:  # `exchange` tries once, so the cell never waits
            report = clone.exchange("experiment.report", params)["html"]
    except HebbdError as fault:
        return f"<p>The figures need a daemon: {html.escape(str(fault))}</p>"
    return (
        f'<iframe srcdoc="{html.escape(report + _TELL_HEIGHT)}" title="hebbd report"'
        f' sandbox="allow-scripts allow-downloads" onload="{html.escape(_ASK_HEIGHT)}"'
        ' style="width:100%;max-width:1000px;height:720px;border:0"></iframe>'
    )
