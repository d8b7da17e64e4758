"""Cutting and restoring, with a model that copies its input."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from onsight.text.segments import Segment, split_text
from onsight.text.words import find_words


class AsciiOnly:
    reads_as_written = False

    def can_read(self, character):
        return character.isascii() and character.isprintable() and character not in "<{}"

    def usual_case(self, word):
        return None


def through_a_copier(text):
    def copy(segment):
        return segment.restore(segment.source, np.eye(len(find_words(segment.source))))

    parts = split_text(text, "en", AsciiOnly())
    return "".join(copy(part) if isinstance(part, Segment) else part for part in parts)


WORDS = ["dog", "red hat", "runs.", "Łódź", "{{x}}", "5 kg", "<b>big</b>", "[a cat](u)", "😍", "\n"]


@given(st.lists(st.sampled_from([*WORDS, "<p>", "&amp;", "<i>a <u>b</u> c</i>", "naïve"])))
def test_a_copy_restores_to_the_original(words):
    text = " ".join(words)
    assert through_a_copier(text) == text


@given(st.text(max_size=60) | st.text("<>/b[]()*{}%&;# X1.\n😍a", max_size=40))
def test_any_text_reaches_the_model_readable_and_keeps_its_lines(text):
    for part in split_text(text, "en", AsciiOnly()):
        if isinstance(part, Segment):
            assert all(map(AsciiOnly().can_read, part.source))
    assert through_a_copier(text).count("\n") == text.count("\n")


def test_no_segment_is_too_long_for_a_model():
    parts = split_text(" ".join(f"word{chr(97 + n % 26)}" for n in range(900)), "en", AsciiOnly())
    assert max(len(part.source) for part in parts if isinstance(part, Segment)) <= 320
