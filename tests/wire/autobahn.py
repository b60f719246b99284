"""Runs the Autobahn suite's server cases against the net layer, on loopback.

    tests/wire/autobahn.py BUILD_FOLDER WSTEST

The suite needs Python 2.7: `pip install autobahntestsuite` in such an environment gives `wstest`.
Its report is left in BUILD_FOLDER/autobahn. Exits 1 on a failure that is not explained below.
"""

import json
import subprocess
import sys
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path

COMPRESSION = ["12.*", "13.*"]  # not offered
EXPLAINED = {
    "a binary message is answered with text": ["1.2.*", "9.2.*", "9.4.*", "9.6.*", "9.8.*"],
    "libwebsockets answers only one of the pings that come in a single read": ["2.1[01]"],
    "a pong follows the reply that was ready with it, as RFC 6455 allows": ["5.6", "5.19", "5.20"],
}


def run_suite(build: Path, wstest: str) -> dict[str, dict[str, str]]:
    folder = build / "autobahn"
    folder.mkdir(exist_ok=True)
    command = [str(build / "wire_echo"), "127.0.0.1:0", "0", "0", "0", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().strip().replace("http", "ws") + "rpc"
            spec = {
                "outdir": str(folder),
                "servers": [{"agent": "hebbd", "url": url}],
                "cases": ["*"],
                "exclude-cases": COMPRESSION,
            }
            (folder / "spec.json").write_text(json.dumps(spec))
            suite = [wstest, "-m", "fuzzingclient", "-s", str(folder / "spec.json")]
            subprocess.run(suite, check=True, stdout=subprocess.DEVNULL)
        finally:
            server.terminate()
    assert server.returncode == 0, "the server did not survive"
    cases: dict[str, dict[str, str]] = json.loads((folder / "index.json").read_text())["hebbd"]
    return cases


def verdict(name: str, case: dict[str, str]) -> str:
    if case["behavior"] in ("OK", "NON-STRICT", "INFORMATIONAL") and case["behaviorClose"] in (
        "OK",
        "INFORMATIONAL",
    ):
        return case["behavior"].lower()
    for reason, patterns in EXPLAINED.items():
        if any(fnmatch(name, pattern) for pattern in patterns):
            return f"failed, since {reason}"
    print(f"case {name}: {case['behavior']}, closing {case['behaviorClose']}")
    return "failed"


def main() -> int:
    cases = run_suite(Path(sys.argv[1]).resolve(), sys.argv[2])
    verdicts = Counter(verdict(name, case) for name, case in cases.items())
    for text, count in verdicts.most_common():
        print(f"{count:4} {text}")
    return 1 if verdicts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
