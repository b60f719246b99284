#!python
"""The command `hebbd`. It finds the binary in the package, which it has no need to import."""

import os
import signal
import sys
from importlib.util import find_spec

package = find_spec("hebbd")
if not (package and package.origin):
    sys.exit(f"hebbd: {sys.executable} cannot find the package hebbd; install it again")
program = os.path.join(os.path.dirname(package.origin), "bin", "hebbd")

# Python ignores these, and the binary would inherit that.
for number in signal.SIGPIPE, signal.SIGXFSZ:
    signal.signal(number, signal.SIG_DFL)
os.execv(program, [program, *sys.argv[1:]])
