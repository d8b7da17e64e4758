"""Measure what the picture gains on ambiguous words, and what it costs on ordinary captions.

python benchmarks/quality.py [--split test_2016_flickr]
"""

import argparse
import json
from pathlib import Path

from onsight import Translator
from onsight.core.examples import ContrastiveExample, SenseExample
from onsight.experiments.probes import Accuracy, contrastive_probe, sense_probe
from onsight.formats.probe_sets import read_senses
from onsight.metrics import evaluate

from common import data_folder, multi30k_photos

FRAMES = {"de": "Auf dem Foto ist Folgendes: {}.", "fr": "Sur la photo, on voit ceci : {}."}
# What shops say of any product. No photo should change a word of it.
SMALL_PRINT = (
    *("Exchanges are free.", "Customer service", "Send us a message.", "A lifetime guarantee."),
    *("Prices include tax.", "Specifications", "The offer ends soon.", "Join our club for points."),
    *("Sign up for updates.", "Track your order.", "A top choice for the season.", "Notes"),
    *("Each piece has its own character.", "Handle with care.", "The range is new."),
    *("Ask for a quote.", "Payment on account.", "A second pair is half the cost."),
    *("Add a personal touch.", "The fit is relaxed."),
)


def contrastive(example: SenseExample, frame: str) -> ContrastiveExample:
    words = example.right[0], example.wrong[0]
    return ContrastiveExample(example.text, example.image, *map(frame.format, words))


def plain_objects() -> list[tuple[str, Path]]:
    """Name the largest annotated thing in each COCO photo; such lines seldom need a change."""
    pairs = []
    for path in sorted((data_folder() / "coco" / "annotations").glob("instances_*.json")):
        coco = json.loads(path.read_bytes())
        names = {category["id"]: category["name"] for category in coco["categories"]}
        files = {image["id"]: image["file_name"] for image in coco["images"]}
        ranked = sorted(
            coco["annotations"], key=lambda a: (names[a["category_id"]] != "person", a["area"])
        )
        largest = {each["image_id"]: names[each["category_id"]] for each in ranked}
        folder = data_folder() / "coco" / path.stem.removeprefix("instances_")
        pairs += [(f"Look at the {name}!", folder / files[key]) for key, name in largest.items()]
    return pairs


def show(name: str, accuracy: Accuracy) -> None:
    print(
        f"  {name} accuracy, {accuracy.rows} rows: {accuracy.right_pictures:.1f}%; shuffled "
        f"{accuracy.shuffled_pictures:.1f}%; no pictures {accuracy.no_pictures:.1f}%",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--split", action="append", help="of Multi30k; val by default")
    arguments = parser.parse_args()
    for target, frame in FRAMES.items():
        print(f"English to {target}")
        translator = Translator(target)
        examples = read_senses(data_folder() / "senses" / f"dev.en-{target}.jsonl")
        show("sense", sense_probe(translator, examples))
        show(
            "contrastive", contrastive_probe(translator, [contrastive(e, frame) for e in examples])
        )
        results = list(translator.translate_all(plain_objects()))
        changes = [f"{c.before} > {c.after}" for result in results for c in result.changes]
        print(f"  {len(changes)} of {len(results)} plain objects changed: {', '.join(changes)}")
        photos = [example.image for example in examples[::6]]
        for place, start in (("alone", ""), ("after a first sentence", "It is new. ")):
            pairs = [(start + line, photo) for line in SMALL_PRINT for photo in photos]
            changed = sum(bool(result.changes) for result in translator.translate_all(pairs))
            print(f"  {changed} of {len(pairs)} lines of small print changed, {place}")
        for split in arguments.split or ["val"]:
            texts, photos, references = zip(*multi30k_photos(split, target), strict=True)
            blind = list(translator.translate_all((text, None) for text in texts))
            seeing = list(translator.translate_all(zip(texts, photos, strict=True)))
            systems = {"text": [r.text for r in blind], "photos": [r.text for r in seeing]}
            scores = evaluate(systems, references, lang=target, metrics=["bleu"])
            print(
                f"  BLEU on {len(texts)} {split} photos: {scores['photos']['bleu'].mean:.2f}; "
                f"no pictures {scores['text']['bleu'].mean:.2f}; "
                f"p {scores['photos']['bleu'].p['text']:.3f}; "
                f"{sum(bool(result.changes) for result in seeing)} changed"
            )


if __name__ == "__main__":
    main()
