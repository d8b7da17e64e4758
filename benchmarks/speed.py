"""Time everything against its peers: about half an hour on an idle machine.

python benchmarks/speed.py

Each part is a script of its own, which says what it needs.
"""

import subprocess
import sys
from pathlib import Path

PARTS = ("interfaces.py", "server.py", "training.py", "pivots.py")

for script in PARTS:
    print(f"\n== {script}", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(script)], check=True)
