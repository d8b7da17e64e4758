"""`onsight serve` under 16 clients against `onsight translate`, on the same Multi30k captions.

python benchmarks/server.py [REQUESTS]

Every eighth caption has its photo, whose vectors both find in the cache. Each caption ends in its
own code, which shows that an answer belongs to its request.
"""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from onsight import Translator

from common import ONSIGHT, multi30k_photos, report, seconds
from racing import server

CLIENTS = 16


def main(count: int = 2000) -> None:
    pictured, others = multi30k_photos("val", "de"), multi30k_photos("train", "de")
    rows = [
        pictured[n // 8 % len(pictured)][:2] if n % 8 == 0 else (others[n][0], None)
        for n in range(count)
    ]
    rows = [(f"{text}\t#n{number}", photo) for number, (text, photo) in enumerate(rows)]
    list(Translator("de").translate_all(rows[::8]))
    with tempfile.TemporaryDirectory() as folder:
        for column, name in enumerate(("texts", "photos")):
            Path(folder, name).write_text("".join(f"{row[column] or ''}\n" for row in rows))
        command = [*ONSIGHT, "translate", "texts", "--image-list=photos", "--to=de", "-o", "out"]
        by_command = seconds(lambda: subprocess.run(command, cwd=folder, capture_output=True))
        expected = Path(folder, "out").read_text().splitlines()

    with server() as (client, process):
        answers, sizes = [], []

        def ask(text: str, photo: bytes | None) -> str:
            fields = {"q": text, "source": "en", "target": "de"}
            reply = client.post("translate", data=fields, files={"image": photo} if photo else None)
            return reply.raise_for_status().json()["translatedText"]

        def load() -> None:
            with ThreadPoolExecutor(CLIENTS) as pool:
                for answer in pool.map(
                    lambda row: ask(row[0], row[1] and row[1].read_bytes()), rows
                ):
                    answers.append(answer)
                    if len(answers) % (count // 4) == 0:
                        sizes.append(psutil.Process(process).memory_info().rss / 1e9)

        by_server = seconds(load)
        report(
            f"{CLIENTS} clients / onsight translate",
            count / by_server,
            count / by_command,
            "rows/s",
            0.7,
        )
        own = sum(answer.endswith(f"#n{number}") for number, answer in enumerate(answers))
        same = sum(map(str.__eq__, answers, expected))
        print(f"{own} of {count} answers carry their request's code; {same} equal the command's")
        print("Resident GB after each quarter:", *(f"{size:.2f}" for size in sizes))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
