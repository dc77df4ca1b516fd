"""The one rule for calls in a form that no reader knows: a tool's name, with its arguments, inside markup."""

import re

from ..catalog import Catalog

_WINDOW = 200
_WORD = re.compile(r"[A-Za-z_][\w-]*+(?>\.[A-Za-z_][\w-]*+)*+")
_MARKUP_BEFORE = re.compile(
    r"""(?:<[^<>\n]{0,60}>?|\[[^\[\]\n]{0,30}\]?|\{[^{}]{0,60}|[|｜]>|[@⟦«【])[\s"'=:]*+(?:\w+[\s"'=:]++)?\Z"""
)
_CALL_TAG_BEFORE = re.compile(r"""(?i)<[\w:-]*?(?:tool|call|function|invoke|action)[\w-]*+\s++\w++=["']\Z""")
_LABEL_BEFORE = re.compile(r"(?i)(?:\A|\n)\W*\[(?:calling |using )?(?:tool|function|call|action)[\w ]{0,10}[:=] ?\Z")
_OPENS_ARGUMENTS = re.compile(r"""\(\s*+(?:["'{]|\w++\s*+=)""")
_KEY = re.compile(
    r"""(?<![\w-])(?:name=["'](?=\w))?(\w++)(?:["'*]*+\s*+(?:=|:(?!//))|["']?\s*+[>\]]|["'] \w++=|</|<\|)|--(\w++)"""
)
_SENTENCE = re.compile(r"(?:\b[a-z]+,? ){4}|description")
_WORDS = re.compile(r"(?:\b[a-z]+[,.]? ){3}|[a-z]\. |description")


def find(text: str, catalog: Catalog) -> int | None:
    """Returns the start of the line that holds the first call in an unknown form, or None if there is none."""
    for word in _WORD.finditer(text):
        name = word[0] if word[0] in catalog else word[0].rpartition(".")[2]
        if name in catalog and _is_call(text, word, name, catalog):
            return text.rfind("\n", 0, word.start()) + 1
    return None


def _is_call(text: str, word: re.Match[str], name: str, catalog: Catalog) -> bool:
    before = text[max(0, word.start() - 80) : word.start()]
    marked = _MARKUP_BEFORE.search(before) is not None
    # "input" and "response" are everyday words; `search_engine` is not.
    distinctive = not name.isalpha()
    after = text[word.end() : word.end() + _WINDOW]
    if distinctive and (_OPENS_ARGUMENTS.match(after) or (marked and f"</{word[0]}>" in after)):
        return True
    if _LABEL_BEFORE.search(before) and re.match(r"\]\W*\n\s*\S", after):
        return True
    # In a tag that says "call", the arguments may have any name.
    if distinctive and _CALL_TAG_BEFORE.search(before) and _KEY.search(after) and "description" not in after:
        return True
    if not marked and not distinctive:
        return False
    for key in _KEY.finditer(after):
        argument = (key[1] or key[2]).lower()
        if argument in catalog[name] or (
            marked and distinctive and argument in ("args", "arguments", "params", "input")
        ):
            return not (_SENTENCE if marked else _WORDS).search(after, 0, key.start())
    return False
