"""Time every feature against its peer. It takes about half an hour, on an idle machine.

python benchmarks/speed.py

Each part is a script of its own, which says what it needs.
"""

import subprocess
import sys
from pathlib import Path

PARTS = ("translating.py", "server.py", "training.py", "pivots.py", "metrics.py --experiments=0")

for script, *options in map(str.split, PARTS):
    print(f"\n== {script}", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(script), *options], check=True)
