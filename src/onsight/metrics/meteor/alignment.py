"""Choose among candidate matches, so that no word is matched twice.

This is the Java program's beam search, oddities included: a better search gives other scores.
"""

from collections.abc import Sequence
from operator import itemgetter

EXACT, STEM, SYNONYM, PARAPHRASE = range(4)

# Reference start and length, output start and length, module.
Match = tuple[int, int, int, int, int]
# Cost, a bit for each used output word, the next reference position, the output position that
# would continue the open chunk, and the matches chosen.
_Path = tuple[int, int, int, int, tuple[Match, ...]]

_BEAM = 40
_NO_CHUNK = -1
# Coverage, then chunks, then distance decide between paths; one integer holds all three.
_CHUNK = 1 << 36
_COVERAGE = 1 << 48
_cost = itemgetter(0)


def align(candidates: Sequence[Sequence[Match]]) -> list[Match]:
    """Return the best matches in reference order, given those that start at each position."""
    fixed = _uncontested(candidates)
    paths: list[_Path] = [(0, 0, 0, _NO_CHUNK, ())]
    # A stretch that offers no choice costs every path the same, except at its first word. So the
    # paths are left as they are along it, and the end of their open chunk is kept here.
    shared_end: int | None = _NO_CHUNK
    position = choices_until = 0
    while position < len(candidates):
        options = candidates[position]
        if position in fixed:
            _, length, start, output_length, _ = options[0]
            if shared_end is None:
                paths = _close_chunks(paths, start)
            shared_end = start + output_length
            position += length
            continue
        if options or position < choices_until:
            paths = _extend(paths, position, options, shared_end)
            choices_until = max([choices_until] + [position + match[1] for match in options])
            shared_end = None
        else:
            if shared_end is None:
                paths = _close_chunks(paths, _NO_CHUNK)
            shared_end = _NO_CHUNK
        position += 1
    if shared_end is None:
        paths = _close_chunks(paths, _NO_CHUNK)
    return sorted([*fixed.values(), *paths[0][4]])


def count_chunks(matches: Sequence[Match]) -> int:
    """Count the stretches that are unbroken and in the same order on both sides."""
    chunks, reference_end, output_end = 0, -1, -1
    for position, length, start, output_length, _ in matches:
        chunks += position != reference_end or start != output_end
        reference_end, output_end = position + length, start + output_length
    return chunks


def _uncontested(candidates: Sequence[Sequence[Match]]) -> dict[int, Match]:
    """Return, by reference position, the candidates that share no word with another."""
    # One bit for each word, with the output's words above the reference's.
    shift = len(candidates)
    seen = contested = 0
    alone = []
    for options in candidates:
        for position, length, start, output_length, _ in options:
            words = ((1 << length) - 1) << position | ((1 << output_length) - 1) << shift + start
            contested |= seen & words
            seen |= words
        if len(options) == 1:
            alone.append((words, options[0]))
    return {match[0]: match for words, match in alone if not words & contested}


def _extend(
    paths: list[_Path], position: int, options: Sequence[Match], shared_end: int | None
) -> list[_Path]:
    """Extend each path by every free candidate and then by a skip, and keep the best."""
    moves = []
    for match in options:
        _, length, start, output_length, module = match
        words = ((1 << output_length) - 1) << start
        gain = _COVERAGE * (2 if module == EXACT else length // 2 + output_length // 2)
        ends = position + length, start + output_length
        moves.append((words, gain, start, abs(position - start), *ends, (match,)))

    extended: list[_Path] = []
    for path in paths:
        cost, used, resume_at, chunk_end, matches = path
        if position < resume_at:
            extended.append(path)
            continue
        if shared_end is not None:
            chunk_end = shared_end
        closing = 0 if chunk_end == _NO_CHUNK else _CHUNK
        for words, gain, start, distance, reference_end, end, added in moves:
            if not used & words:
                own = cost - gain if start == chunk_end else cost - gain + closing
                extended.append((own, used | words, reference_end, end, matches + added))
                cost += distance  # It falls on later siblings and the skip, not on this match.
        extended.append((cost + closing, used, 0, _NO_CHUNK, matches))
    extended.sort(key=_cost)
    return extended[:_BEAM]


def _close_chunks(paths: list[_Path], next_start: int) -> list[_Path]:
    """Charge each path whose open chunk does not go on at `next_start`, and rank them again."""
    going_on = (_NO_CHUNK, next_start)
    return sorted(
        [
            (cost if end in going_on else cost + _CHUNK, used, 0, _NO_CHUNK, matches)
            for cost, used, _, end, matches in paths
        ],
        key=_cost,
    )
