"""The language of the text that is scored."""

from onsight.core.errors import OnsightError

# Loading the registry of language tags takes as long as scoring a test set.
_COMMON = {"cs", "de", "en", "es", "fr"}


def language_code(tag: str) -> str:
    """Reduce a tag such as `DE`, `de-DE` or `deu` to its language, `de`."""
    if tag in _COMMON:
        return tag
    import langcodes

    if langcodes.tag_is_valid(tag) and (code := langcodes.Language.get(tag).language):
        return code
    raise OnsightError(f"{tag!r} is not a language code. Use one such as de, cs or pt-BR.")
