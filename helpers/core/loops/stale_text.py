"""Find where a text stops bringing anything new, whatever form its repetition takes."""

KEPT = 3000
"""So much of a text that loops is still shown. Somebody may have asked for a line a hundred times."""
_BLOCK, _STRETCH, _MIN_NEW = 500, 16, 0.05


def beginning(text: str) -> str:
    """Returns the text without most of its end, if that end only repeats what came before."""
    seen: set[str] = set()
    last_news = 0
    for start in range(0, len(text) - _STRETCH, _BLOCK):
        before = len(seen)
        seen.update(text[place : place + _STRETCH] for place in range(start, min(start + _BLOCK, len(text) - _STRETCH)))
        if len(seen) - before > _MIN_NEW * _BLOCK:
            last_news = start
    return text[: last_news + KEPT]
