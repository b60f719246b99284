"""The real daemon as a child process, and a plain client on the stock `websockets` library."""

import itertools
import json
import os
import signal
import subprocess
import tempfile
import time
from collections import deque
from pathlib import Path

from openrpc import check_message
from websockets.sync.client import connect

ROOT = Path(__file__).resolve().parents[2]
HEBBD = Path(os.environ.get("HEBBD", ROOT / "build/hebbd")).resolve()
PATIENCE = 60  # seconds; only to end a hang


def environment(more=None):
    """This process's, without the developer's own settings for hebbd."""
    own = {name: value for name, value in os.environ.items() if not name.startswith("HEBBD_")}
    return own | (more or {})


def hebbd(*arguments, env=None, check=True, **keywords):
    """Runs a command to its end."""
    command = [HEBBD, *map(str, arguments)]
    done = subprocess.run(command, env=environment(env), capture_output=True, text=True, **keywords)
    assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done


def eventually(condition):
    """Waits for `condition()` to be true, and returns it."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


class RpcError(Exception):
    def __init__(self, error):
        super().__init__(error)
        self.code, self.message, self.data = error["code"], error["message"], error["data"]
        self.kind, self.field = self.data["kind"], self.data.get("field")


class Client:
    def __init__(self, url, token, check=check_message):
        self.check = check
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.socket = connect(
            url, additional_headers=headers, max_size=None, ping_interval=None, proxy=None
        ).__enter__()
        self.ids = itertools.count()
        self.methods = {}  # of the calls, by id
        self.replies = {}
        self.notifications = deque()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, method, /, **params):
        """Sends a call without waiting, and returns its id for `result`."""
        call = {"jsonrpc": "2.0", "id": next(self.ids), "method": method, "params": params}
        self.methods[call["id"]] = method
        self.socket.send(json.dumps(call))
        return call["id"]

    def receive(self):
        message = json.loads(self.socket.recv(PATIENCE))
        self.check(message, self.methods.pop(message.get("id"), None))
        if "id" in message:
            self.replies[message["id"]] = message
        else:
            self.notifications.append(message)

    def result(self, id):
        while id not in self.replies:
            self.receive()
        reply = self.replies.pop(id)
        if "error" in reply:
            raise RpcError(reply["error"])
        return reply["result"]

    def call(self, method, /, **params):
        return self.result(self.send(method, **params))

    def refusal(self, method, /, **params):
        """The error of a call that must fail."""
        try:
            result = self.call(method, **params)
        except RpcError as error:
            return error
        raise AssertionError(f"{method} was not refused: {result}")

    def notification(self):
        """The next one, as (method, params)."""
        while not self.notifications:
            self.receive()
        message = self.notifications.popleft()
        return message["method"], message["params"]

    def create(self, world="maze", **params):
        return self.call("session.create", world=world, **params)["session"]

    def field(self, session, name, **params):
        return self.call("session.observe", session=session, fields=[name], **params)[name]


class Daemon:
    def __init__(self, data, *options, env=None, listen="127.0.0.1:0", **keywords):
        self.data = Path(data)
        self.log_file = tempfile.TemporaryFile("a+")  # noqa: SIM115 - lives as long as the daemon
        self.process = subprocess.Popen(
            [HEBBD, "serve", "--listen", listen, "--data", data, *map(str, options)],
            env=environment(env),
            stdout=subprocess.PIPE,
            stderr=self.log_file,
            text=True,
            **keywords,
        )
        with self.process.stdout as output:
            self.url = output.readline().strip()
        assert self.url.startswith("http://"), self.log()
        self.address = self.url.split("/")[2]
        self.rpc_url = f"ws://{self.address}/rpc"
        self.token = hebbd("token", "--data", data, env=env).stdout.strip()

    def connect(self, token=...):
        return Client(self.rpc_url, self.token if token is ... else token)

    def log(self):
        self.log_file.seek(0)
        return self.log_file.read()

    def kill(self):
        self.process.kill()
        self.process.wait()
        assert "Sanitizer" not in self.log(), self.log()

    def stop(self):
        """Shuts down cleanly, which is when a sanitizer reports leaks."""
        if self.process.returncode is None:
            self.process.send_signal(signal.SIGTERM)
            try:
                status = self.process.wait(PATIENCE)
            finally:
                self.process.kill()
            assert status == 0, self.log()
