"""A task in which only the picture tells the right word."""

from pathlib import Path

import numpy as np

from onsight.core.features import Encoder, Features
from onsight.vision.store import Entry, FeatureStore, name_key

SENSES = {"animal": "Fledermaus", "club": "Keule"}
FRAMES = {
    "I see a bat": "Ich sehe eine {}",
    "The bat is here": "Die {} ist hier",
    "Look at this bat": "Sieh diese {} an",
    "My bat is old": "Meine {} ist alt",
}
BOXES = np.array([[0, 0, 0.5, 0.5], [0.5, 0, 1, 0.5], [0, 0.5, 1, 1]], np.float32)
SMALL = {
    **{"embedding_size": 32, "hidden_size": 32, "attention_size": 16, "layers": 1},
    **{"batch_size": 16, "learning_rate": 0.01, "updates": 150, "validate_every": 150, "beam": 2},
    "precision": "float32",
}
_BOX = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>"


class Toy:
    """Its pictures exist only as features, and each row has its own."""

    def __init__(self, folder: Path):
        self.store, self.entities = folder / "features", folder / "entities"
        random = np.random.default_rng(0)
        looks, rows, regions = 2 * random.normal(size=(2, 12)), [], []
        for number in range(232):
            sense, text, where = number % 2, list(FRAMES)[number // 2 % 4], int(random.integers(3))
            vectors, concepts = 0.5 * random.normal(size=(3, 12)), ["old wall"] * 3
            vectors[where] += looks[sense]
            concepts[where] = "old bat"
            regions.append(Features(vectors.astype(np.float16), BOXES, tuple(concepts)))
            rows.append((text, FRAMES[text].format(list(SENSES.values())[sense]), f"{number}.jpg"))
            self._annotate(number, text, BOXES[where])
        pooled = [Features(each.vectors.sum(0, keepdims=True)) for each in regions]
        for kind, found in (("regions", regions), ("pooled", pooled)):
            entries = [Entry(name_key(r[2]), r[2], f) for r, f in zip(rows, found, strict=True)]
            FeatureStore.create(self.store, kind, Encoder("toy", 12)).add(entries)
        self.train, self.valid, self.test = rows[:184], rows[184:192], rows[192:]

    def _annotate(self, number, text, box):
        corners = _BOX.format(*(int(value) for value in box * 100 + [1, 1, 0, 0]))
        files = {
            f"Sentences/{number}.txt": text.replace("bat", "[/EN#7/other bat]"),
            f"Annotations/{number}.xml": "<annotation><size><width>100</width><height>100</height>"
            f"</size><object><name>7</name><bndbox>{corners}</bndbox></object></annotation>",
        }
        for name, content in files.items():
            (self.entities / name).parent.mkdir(parents=True, exist_ok=True)
            (self.entities / name).write_text(content)

    def fit(self, folder, **given):
        from onsight.training import train

        places = {"features": self.store, "entities": self.entities}
        return train(self.train, folder, target="de", valid=self.valid, **places | SMALL | given)

    def accuracy(self, model):
        from onsight import Translator

        translator = Translator(model=model, features=self.store, entities=self.entities)
        results = translator.translate_all((text, image) for text, _, image in self.test)
        return np.mean([r.text == row[1] for r, row in zip(results, self.test, strict=True)])

    def table(self, path, rows):
        Path(path).write_text("text,text_de,image\n" + "".join(f"{','.join(r)}\n" for r in rows))
        return path

    def arguments(self, **given):
        """The options of `onsight train`, with the tables in the current folder."""
        tables = self.table("train.csv", self.train), "--valid", self.table("valid.csv", self.valid)
        settings = [f"--set={key}={value}" for key, value in (SMALL | given).items()]
        return ["train", *tables, "--to", "de", "--features", str(self.store), *settings]
