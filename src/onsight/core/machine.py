"""What this computer offers."""

import os


def usable_cores() -> int:
    """Count the cores that this process may use; `OMP_NUM_THREADS` can lower the count."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores or 1, int(asked) if asked.isdecimal() else 1024))
