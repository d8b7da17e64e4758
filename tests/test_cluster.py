"""--ray, on a real cluster of two workers on this machine."""

import signal
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
import ray

from onsight.pivots import Pivots
from onsight.vision.store import FeatureStore


@pytest.fixture(scope="module")
def address():
    options = {"include_dashboard": False, "log_to_driver": False}
    yield ray.init("local", num_cpus=2, _memory=8 << 30, **options).address_info["address"]
    ray.shutdown()


def busy_workers():
    found = []
    for child in psutil.Process().children(recursive=True):
        try:
            found += [child] if "ray::_run" in " ".join(child.cmdline()) else []
        except psutil.Error:
            continue
    return found


def test_a_file_is_the_same_though_a_worker_is_killed(cli, address, toy, toy_model):
    rows = "".join(
        f"{text} {number},{image}\n" for number in range(50) for text, _, image in toy.test
    )
    Path("a.csv").write_text(f"text,image\n{rows}")
    call, killed = ["translate", "a.csv", "--model", toy_model, "--features", toy.store], []
    alone = cli(*call, "-o", "one.csv")

    def kill_one():
        while len(workers := busy_workers()) < 2:
            time.sleep(0.01)
        workers[0].send_signal(signal.SIGKILL)
        killed.append(workers[0])

    threading.Thread(target=kill_one, daemon=True).start()
    assert cli(*call, "--ray", address, "-o", "two.csv").status == alone.status
    assert killed and Path("two.csv").read_bytes() == Path("one.csv").read_bytes()


def test_features_and_an_index_are_the_same(cli, address, night, sport):
    Path("a.csv").write_text(f"text,image\nNacht,{night}\nBall,{sport}\nNichts,gone.png\n")
    for name, extra in (("one", []), ("two", ["--ray", address])):
        assert cli("features", *extra, "a.csv", "--only=pooled", "-o", f"{name}.store").status == 1
        assert cli("index", "a.csv", "--encoder=resnet", "-o", f"{name}.index", *extra).status == 1
    stores = (FeatureStore(Path(f"{name}.store"), "pooled") for name in ("one", "two"))
    np.testing.assert_allclose(*(store.find(str(sport)).vectors for store in stores), atol=0.02)
    np.testing.assert_array_equal(
        *(Pivots(f"{name}.index").index.vectors for name in ("one", "two"))
    )
