"""The language of the text that is scored."""

# Loading the registry of language tags takes half as long as scoring a test set with METEOR.
_COMMON = {"cs", "de", "en", "es", "fr"}


def scored_language(tag: str) -> str:
    if tag in _COMMON:
        return tag
    from onsight.core.languages import language_code

    return language_code(tag)
