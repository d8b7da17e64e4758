"""Does a system really use the picture? Each probe compares right pictures with shuffled ones."""

import random
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Protocol

from onsight.core.errors import OnsightError, PictureError
from onsight.core.examples import ContrastiveExample, SenseExample
from onsight.core.results import Result
from onsight.experiments.masking import Masker
from onsight.metrics import Evaluation, evaluate
from onsight.metrics.significance import paired_p_value
from onsight.metrics.trials import DEFAULT_SEED
from onsight.vision.pictures import Picture, load_content, open_picture, picture_name

_ENDINGS = "(?:e|en|n|s|es|er|ern|x)?"
_SHORTEST_IN_COMPOUND = 4


class System(Protocol):
    """What a probe needs of a `Translator`, or of your own class."""

    @property
    def target(self) -> str: ...

    def translate_all(self, pairs: Iterable[tuple[str, Picture | None]]) -> Iterable[Result]: ...

    def score(
        self, text: str, candidates: Sequence[str], image: Picture | None = None
    ) -> list[float]: ...


@dataclass(frozen=True)
class Accuracy:
    """Shares of right rows, from 0 to 100."""

    rows: int
    right_pictures: float
    shuffled_pictures: float
    no_pictures: float
    p: float
    """For right against shuffled pictures, by approximate randomisation."""


def shuffle_probe(
    system: System,
    pairs: Sequence[tuple[str, Picture | None]],
    references: Sequence[str],
    *,
    mask: Masker | None = None,
    seed: int = DEFAULT_SEED,
) -> Evaluation:
    """Score translations made with the right pictures against those made with shuffled ones."""
    if len(pairs) != len(references):
        raise OnsightError(f"There are {len(pairs)} texts but {len(references)} references.")
    texts = [mask(text) if mask else text for text, _ in pairs]
    images = [image for _, image in pairs]
    _check_pictures(images)
    conditions = {"shuffled pictures": shuffle_pictures(images, seed), "right pictures": images}
    outputs = {name: _translate(system, texts, shown) for name, shown in conditions.items()}
    return evaluate(outputs, references, lang=system.target, seed=seed)


def sense_probe(
    system: System, examples: Sequence[SenseExample], *, seed: int = DEFAULT_SEED
) -> Accuracy:
    """Measure how often a translation holds the sense that its picture shows."""

    def outcomes(images: Sequence[Picture | None]) -> list[bool]:
        outputs = _translate(system, [example.text for example in examples], images)
        return list(map(has_right_sense, outputs, examples))

    return _accuracy(outcomes, [example.image for example in examples], seed)


def contrastive_probe(
    system: System, examples: Sequence[ContrastiveExample], *, seed: int = DEFAULT_SEED
) -> Accuracy:
    """Measure how often the correct translation scores strictly better than the incorrect one."""

    def outcomes(images: Sequence[Picture | None]) -> list[bool]:
        scores = (
            system.score(example.text, [example.correct, example.incorrect], image)
            for example, image in zip(examples, images, strict=True)
        )
        return [correct > incorrect for correct, incorrect in scores]

    return _accuracy(outcomes, [example.image for example in examples], seed)


def has_right_sense(translation: str, example: SenseExample) -> bool:
    """Tell whether the longest listed word in the translation is a right one."""

    def longest(words: Iterable[str]) -> int:
        def pattern(word: str) -> str:
            start = "" if len(word) >= _SHORTEST_IN_COMPOUND else r"(?<!\w)"
            return rf"{start}{re.escape(word.lower())}{_ENDINGS}(?!\w)"

        return max((len(w) for w in words if re.search(pattern(w), translation.lower())), default=0)

    return longest(example.right) > longest(example.wrong)


def shuffle_pictures(images: Sequence[Picture | None], seed: int) -> list[Picture | None]:
    """Give every row that has a picture another one; rows that share a picture still do."""

    def key(image: Picture) -> Hashable:
        return image if isinstance(image, Hashable) else id(image)

    distinct = list({key(image): image for image in images if image is not None}.values())
    if len(distinct) < 2:
        raise OnsightError("Shuffling needs at least two different pictures.")
    random.Random(seed).shuffle(distinct)
    successors = dict(zip(map(key, distinct), [*distinct[1:], distinct[0]], strict=True))
    return [None if image is None else successors[key(image)] for image in images]


def _check_pictures(images: Iterable[Picture | None]) -> None:
    """A translator goes on without a picture that it cannot open, which would bend a measure."""
    for row, image in enumerate(images, 1):
        if image is not None:
            name = picture_name(image)
            try:
                open_picture(load_content(image), name, size=1)
            except PictureError as error:
                raise PictureError(f"Row {row}: {error}.") from None


def _translate(system: System, texts: Sequence[str], images: Sequence[Picture | None]) -> list[str]:
    return [result.text for result in system.translate_all(zip(texts, images, strict=True))]


def _accuracy(
    outcomes: Callable[[Sequence[Picture | None]], list[bool]], images: Sequence[Picture], seed: int
) -> Accuracy:
    _check_pictures(images)
    shuffled = outcomes(shuffle_pictures(images, seed))
    right, blind = outcomes(images), outcomes([None] * len(images))
    return Accuracy(
        rows=len(images),
        right_pictures=100 * fmean(right),
        shuffled_pictures=100 * fmean(shuffled),
        no_pictures=100 * fmean(blind),
        p=paired_p_value(shuffled, right, seed=seed),
    )
