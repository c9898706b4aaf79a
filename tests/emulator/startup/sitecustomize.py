"""Python runs this as it starts. A process under the emulator puts this folder on its children's path."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3]))
try:
    from tests import emulator

    emulator.install()
finally:
    del sys.path[0]
