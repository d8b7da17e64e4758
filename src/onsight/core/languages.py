"""Language codes as users write them."""

import langcodes

from onsight.core.errors import OnsightError


def language_code(tag: str) -> str:
    """Reduce a tag such as `DE`, `de-AT` or `deu` to the language alone: `de`."""
    try:
        language = langcodes.Language.get(tag.strip())
        if language.language and language.is_valid():
            return language.language
    except ValueError:
        pass
    raise OnsightError(f"{tag!r} is not a language code. Use a code such as de, fr or es.")


def language_pair(source: str, target: str) -> tuple[str, str]:
    source, target = language_code(source), language_code(target)
    if source == target:
        raise OnsightError(f"The source and the target language are both {target}.")
    return source, target


def three_letter_code(code: str) -> str:
    return langcodes.Language.get(code).to_alpha3()
