"""`onsight reproduce --quick`."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from onsight.experiments.reproduction.wra_paper import SYSTEMS


def first_cells(table):
    return [line.split("|")[1].strip() for line in table.splitlines() if line.startswith("|")][2:]


def test_wra_runs_what_it_can_and_does_nothing_twice(cli, data):
    call = ["reproduce", "wra", "--data", data / "multi30k", "--pairs", "en-de", "--quick"]
    done = cli(*call)
    assert done.status == 0 and "wra-i-entity cannot run" in done.err
    some, text = done.out.split("QUICK CHECK")[1:]
    assert "ONLY SOME PHOTOS" in some and "shuffled photos" in some and "paper |" not in done.out
    assert (first_cells(some), first_cells(text)) == (list(SYSTEMS[:9]), ["nmt"])
    assert "mscoco" in text and "mscoco" not in some
    stamps = {path: path.stat().st_mtime_ns for path in Path("reproduction").rglob("*.*")}
    assert cli(*call).out == done.out
    assert stamps == {path: path.stat().st_mtime_ns for path in stamps}


def test_pivots_compares_each_system_with_the_base(cli, data):
    done = cli("reproduce", "pivots", "--data", data / "multi30k", "--quick")
    tables = done.out.split("QUICK CHECK")[1:]
    assert (done.status, len(tables), "de to en" in tables[0]) == (0, 3, True)
    assert first_cells(tables[0])[:5] == [
        "base",
        "TSR-TXT, paper",
        "TSR-CNN, paper",
        "TSR-CNN, shuffled photos, paper",
        "TSR-HCA (detected categories), paper",
    ]


def test_absent_text_is_downloaded(cli, data, monkeypatch):
    handler = partial(SimpleHTTPRequestHandler, directory=data / "multi30k/data")
    call = ["reproduce", "wra", "--data", "new", "--pairs", "en-fr", "--list"]
    assert "could not be downloaded" in cli(*call).err
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("ONSIGHT_MULTI30K_URL", f"http://127.0.0.1:{server.server_port}")
        done = cli(*call)
        server.shutdown()
    assert "mnmt cannot run: no training photo" in done.err
    assert (
        "en to fr, on all rows: nmt; tested on 2016 (1,000 rows), 2017 (1,000 rows), mscoco"
        in done.err
    )
