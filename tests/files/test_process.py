"""What only a real process can show: being killed, redirected, and quick to start."""

import signal
import subprocess
import sys
import time
from functools import partial

from onsight.core.cache import cache_folder


def test_a_killed_job_goes_on_and_leaves_nothing_half_written(tmp_path, german):
    # Numbers pass through at once, so the first chunks are done long before the last.
    texts = [*map(str, range(800)), *(f"A man has {n} dogs at home." for n in range(100, 160))]
    (tmp_path / "a.en").write_text("\n".join(texts))
    (tmp_path / "a.de").write_text("earlier output")
    command = [sys.executable, "-m", "onsight", "translate", "a.en", "--to", "de", "-o", "a.de"]
    others = set(cache_folder("jobs").iterdir())

    def rows_done():
        journals = set(cache_folder("jobs").iterdir()) - others
        return sum(path.read_bytes().count(b"\n") for path in journals)

    with subprocess.Popen(command, cwd=tmp_path) as process:
        while rows_done() < 700 and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.de", "a.en"]
    assert (tmp_path / "a.de").read_text() == "earlier output"

    texts[500] = "A cat."
    (tmp_path / "a.en").write_text("\n".join(texts))
    again = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "Going on after 500 of 860 rows" in again.stderr
    expected = [result.text for result in german.translate_all((text, None) for text in texts)]
    assert (tmp_path / "a.de").read_text().splitlines() == expected
    assert rows_done() == 0


def test_an_interrupt_ends_the_command_without_finishing_its_chunks(tmp_path):
    # The numbers come out at once, and the rest is minutes of work.
    texts = [*map(str, range(400)), *(f"{n} men have a dog. " * 20 for n in range(100, 600))]
    (tmp_path / "a.en").write_text("\n".join(texts))
    command = [sys.executable, "-m", "onsight", "translate", "a.en", "--to=de", "--no-images"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A shell's background jobs are born ignoring this signal.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, cwd=tmp_path, preexec_fn=heed, **pipes) as process:
        assert process.stdout.readline() == "0\n"
        process.send_signal(signal.SIGINT)
        _, said = process.communicate()
    assert (process.returncode, said.strip()) == (130, "")


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "onsight", "translate", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert loaded.isdisjoint({"numpy", "torch", "ctranslate2", "sacrebleu"})


def test_redirected_input_is_not_overwritten(tmp_path):
    (tmp_path / "a.en").write_text("A dog.\n")
    command = [sys.executable, "-m", "onsight", "translate", "--to", "de", "-o", "a.en"]
    with (tmp_path / "a.en").open() as text:
        done = subprocess.run(command, cwd=tmp_path, stdin=text, capture_output=True)
    assert (done.returncode, (tmp_path / "a.en").read_text()) == (2, "A dog.\n")
