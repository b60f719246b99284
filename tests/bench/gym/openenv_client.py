"""openenv_client.py PORT: for each number of seconds that it reads, steps that long with OpenEnv's
synchronous client, and prints the steps and the CPU seconds that they took."""

import sys
import time

from openenv.core.generic_client import GenericEnvClient

with GenericEnvClient(base_url=f"http://127.0.0.1:{sys.argv[1]}").sync() as env:
    env.reset()
    for line in sys.stdin:
        count, start, end = 0, time.process_time(), time.monotonic() + float(line)
        while time.monotonic() < end:
            assert len(env.step({"action": [0.25]}).observation["readings"]) == 44
            count += 1
        print(count, time.process_time() - start, flush=True)
