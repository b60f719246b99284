"""The page's CPU, frame rate and memory in Chromium. PAGE_SECONDS=600 is the long memory check."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

with tempfile.NamedTemporaryFile("r") as results:
    subprocess.run(
        ["npx", "playwright", "test", "--config", "tests/bench/page"],
        cwd=Path(__file__).resolve().parents[2],
        env=os.environ | {"PAGE_RESULTS": results.name},
        stdout=sys.stderr,
        check=True,
    )
    print(results.read(), end="")
