"""A reader of the manual, who tries each block of a page in turn."""

import ast
import contextlib
import io
import json
import re
import subprocess
from pathlib import Path

from daemon import ROOT, hebbd
from lab import http
from openrpc import check_message

NODE_TOOLS = ROOT / "node_modules/.bin"
USUAL_ADDRESS = "127.0.0.1:4322"


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def write(name, text):
    Path(name).write_text(text)
    return Path(name).absolute()


def json_values(text):
    while text := text.lstrip():
        value, end = json.JSONDecoder().raw_decode(text)
        yield value
        text = text[end:]


class Reader:
    """Works in the current folder. A block sees what the earlier ones in its language defined."""

    def __init__(self, daemon):
        self.daemon = daemon
        self.bash = subprocess.Popen(
            ["bash", "-euo", "pipefail"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.python_names = {"__name__": "__main__"}
        self.typescript = ""
        self.reply = {}
        self.ids = {}

    def close(self):
        self.bash.communicate()

    def follow(self, language, text):
        """Returns what the block prints."""
        ways = {"sh": self.shell, "python": self.python, "ts": self.ts, "json": self.json}
        ways |= {"csv": self.map, "xml": self.map, "maze": self.map, "ini": self.settings}
        ways |= {"octave": self.octave, "yaml": self.prometheus, "ros": self.ros_map}
        assert language in ways, f"no test runs a block of the language {language!r}"
        return ways[language](self.redirected(text))

    def redirected(self, text):
        return text.replace(USUAL_ADDRESS, self.daemon.address)

    def shell(self, text):
        script = write("block.sh", text)
        print(f"source {script} </dev/null >{script}.out; echo", file=self.bash.stdin, flush=True)
        assert self.bash.stdout.readline(), f"this failed:\n{text}"
        printed = Path(f"{script}.out").read_text()
        assert '"error":{' not in printed, printed  # curl succeeds whatever the method answers
        return printed

    def python(self, text):
        """A line such as `x.shape  # (33, 12): why` must have that value."""
        with contextlib.redirect_stdout(io.StringIO()) as output:
            for statement in ast.parse(text).body:
                source = ast.unparse(statement)
                last_line = text.splitlines()[statement.end_lineno - 1]
                value = re.search(r"  # ([-\d(\['\"][^:]*|True|False)(:|$)", last_line)
                if value and isinstance(statement, ast.Expr):
                    assert eval(source, self.python_names) == ast.literal_eval(value[1]), source
                else:
                    exec(source, self.python_names)
        return output.getvalue()

    def ts(self, text):
        """A module cannot be continued, so this runs the earlier blocks again."""
        self.typescript += text
        settings = {"extends": str(ROOT / "tsconfig.json"), "include": ["blocks.ts"]}
        write("tsconfig.json", json.dumps(settings))
        write("blocks.ts", self.typescript)
        run(NODE_TOOLS / "tsc")
        options = ["--bundle", "--platform=node", "--format=esm", "--external:isomorphic-ws"]
        bundle = run(NODE_TOOLS / "esbuild", "blocks.ts", *options)
        return run("node", write("blocks.mjs", self.redirected(bundle)))

    def octave(self, text):
        return run("octave-cli", "--no-history", write("block.m", text))

    def json(self, text):
        for value in json_values(text):
            if "method" in value:
                self.call(value)
            elif "error" in value or "result" in value:
                assert value == self.reply, "a reply is shown after the call that gets it"
                self.reply = {}
            elif "kind" in value:
                self.spec(json.loads(hebbd("spec", "arena-success").stdout) | {"figures": [value]})
            elif "world" in value:
                self.spec(value)
            else:
                self.map(json.dumps(value))
        assert "error" not in self.reply, self.reply

    def call(self, call):
        """An id of "…" is the one that an earlier call made."""
        assert "error" not in self.reply, self.reply
        params = call.get("params", {})
        params |= {name: self.ids[name] for name, value in params.items() if value == "…"}
        self.reply = json.loads(http(self.daemon.url + "rpc", self.daemon.token, call)[1])
        check_message(self.reply, call["method"])
        self.ids |= self.reply.get("result", {})

    def spec(self, spec):
        """The daemon checks every condition before it starts."""
        with self.daemon.connect() as client:
            started = client.call("experiment.start", spec=spec)
            client.call("experiment.delete", experiment=started["experiment"])

    def ros_map(self, text):
        Path("lab.pgm").write_text("P2 2 2 9 9 9 9 9")
        Path("lab.yaml").write_text(text)
        return self.shell("hebbd map convert lab.yaml\n")

    def map(self, text):
        return hebbd("map", "convert", "-", input=text).stdout

    def settings(self, text):
        return hebbd("config", "--config", write("hebbd.ini", text)).stdout

    def prometheus(self, text):
        return run("promtool", "check", "config", "--syntax-only", write("prometheus.yml", text))
