"""python -m tests.emulator (SCRIPT | -m MODULE | -c CODE) [ARGUMENTS]: run Python with an emulated GPU."""

import os
import sys

from tests import emulator

if len(sys.argv) < 2:
    sys.exit(__doc__)
emulator.install()
os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
