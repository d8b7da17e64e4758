"""Table 1 of Zhao et al.: BLEU and METEOR, each the mean of three runs."""

_COLUMNS = [(test, target) for test in ("2016", "2017", "mscoco") for target in ("de", "fr")]
_ROWS = {
    "nmt": "37.1/57.6 59.5/75.0 29.6/51.7 51.4/69.1 25.7/46.6 42.4/63.0",
    "mnmt": "37.6/57.6 59.6/74.8 30.1/51.4 52.1/68.8 26.8/47.1 43.2/63.2",
    "ramnmt": "37.9/57.8 59.8/74.8 30.4/51.6 51.9/69.0 26.7/47.1 43.8/63.5",
    "wra-c-soft": "35.3/56.0 56.6/73.2 26.0/48.4 47.2/65.9 23.4/44.7 39.3/61.0",
    "wra-c-hard": "30.2/50.9 51.0/68.4 21.4/43.4 42.3/61.7 18.5/39.7 34.3/56.0",
    "wra-t-soft": "34.9/55.6 57.6/73.4 26.0/48.2 48.7/66.4 23.6/44.8 41.3/61.8",
    "wra-t-hard": "30.2/50.3 51.0/67.8 20.7/42.2 42.2/60.6 17.4/38.2 33.9/54.6",
    "wra-i-soft": "38.0/57.9 59.6/75.0 30.3/51.7 52.2/69.5 26.6/47.2 43.6/63.9",
    "wra-i-hard": "38.3/57.8 60.2/75.5 31.2/52.2 51.8/69.5 27.4/47.8 43.5/63.8",
    "wra-i-entity": "38.2/57.8 59.8/75.1",
}
SYSTEMS = tuple(_ROWS)
MARKS = {"nmt": "†", "mnmt": "‡", "ramnmt": "\\*"}


def published(system: str, test: str, pair: tuple[str, str]) -> str | None:
    cells = dict(zip(_COLUMNS, _ROWS.get(system, "").split(), strict=False))
    found = cells.get((test, pair[1])) if pair[0] == "en" else None
    return found and found.replace("/", " / ")
