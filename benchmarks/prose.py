"""Judge the plain replies in the file that PROSE names: one a line, with `text` and a `label` of answer or step."""

import json
import os
import random
from pathlib import Path

from misformat_guard.core.replies.prose import plain_text

MIN_LENGTH = 60


def _cut(text, rng):
    return text[: rng.randrange(len(text) // 4, len(text) - 3)]


def asked_about():
    if not os.environ.get("PROSE"):
        print("skipped: set PROSE to a file of plain replies")
        return
    lines = Path(os.environ["PROSE"]).read_text("utf-8-sig").split("\n")
    rows, rng = [json.loads(line) for line in lines if line.strip()], random.Random(1)
    answers, steps = ([row["text"] for row in rows if row["label"] == label] for label in ("answer", "step"))
    with_colon = [text.rstrip("*_").endswith((":", "：")) for text in steps]
    groups = {
        "final answers": answers,
        "steps that end in a colon": [text for text, colon in zip(steps, with_colon, strict=True) if colon],
        "other steps": [text for text, colon in zip(steps, with_colon, strict=True) if not colon],
        "answers cut at a random character": [_cut(text, rng) for text in answers if len(text) > MIN_LENGTH],
    }
    for name, texts in groups.items():
        asked = sum(plain_text.unfinished(text) is not None for text in texts)
        print(f"{len(texts)} {name}: {asked} asked about ({asked / max(1, len(texts)):.1%})")
