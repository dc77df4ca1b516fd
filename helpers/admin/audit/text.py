"""An audit's report for a terminal."""

from collections.abc import Iterable
from typing import Any

from . import summary
from .replay import PHRASES

_VERDICTS = {
    "clean": "valid as sent",
    "repaired": "repaired",
    "answered": "plain text, taken as the answer",
    "refused": "refused, so that the model is asked again",
}


def for_people(report: dict[str, Any], all_chats: bool = False) -> str:
    """Returns the report as text: the summary first, and then the verdicts, faults, tools and worst chats."""
    outcomes, replies = report["outcomes"], report["replies"]
    tools = ((row["replies"], f"{row['tool']}: {_faults(row)}") for row in report["tools"])
    sections: dict[str, Iterable[tuple[int, str]]] = {
        **summary.sections(report),
        f"What the plugin would make of {summary.counted(replies, '<reply|replies>')}": (
            (n, f"{_VERDICTS[name]} ({n / replies:.1%})") for name, n in outcomes.items() if n
        ),
        "Repaired, by fault": ((n, PHRASES[name]) for name, n in report["fixes"].items()),
        "Refused, by fault": ((n, PHRASES[name]) for name, n in report["causes"].items()),
        "Replies by tool": tools,
        "Loops by rule": ((n, f"{PHRASES[name]} ({name})") for name, n in report["loop_rules"].items()),
    }
    blocks = [_block(title, (f"{n:>8,}  {words}" for n, words in rows)) for title, rows in sections.items()]
    worst, faulty = report["worst_chats"] + (report["other_chats"] if all_chats else []), report["chats_with_faults"]
    title = (
        f"Worst chats ({len(worst)} of {faulty:,}; --all lists the others)" if faulty > len(worst) else "Worst chats"
    )
    blocks.append(_block(title, (line for chat in worst for line in _chat_lines(chat))))
    return "\n\n".join(filter(None, ["\n".join(summary.lead(report)), *blocks]))


def _block(title: str, rows: Iterable[str]) -> str:
    # A name is a model's or a user's text, and must not pass for a line of the report.
    lines = [row.replace("\n", " ") for row in rows]
    return "\n".join([title, *lines]) if lines else ""


def _faults(row: dict[str, Any]) -> str:
    return f"{row['refused']:,} refused, {row['repaired']:,} repaired"


def _chat_lines(chat: dict[str, Any]) -> tuple[str, str]:
    harms = {
        "tasks_lost": "<task was|tasks were> lost",
        "work_undone": "<answer|answers> followed work that was not done",
        "ran_damaged": "<call|calls> ran damaged",
        "turns_died": "<turn|turns> ended in silence",
        "loops": "<loop|loops> would be stopped",
        "steps_saved": "<step|steps> would be saved",
    }
    facts = [f"{summary.counted(chat['replies'], '<reply|replies>')} ({_faults(chat)})"]
    facts += [summary.counted(chat[key], words) for key, words in harms.items() if chat[key]]
    return f"  {chat['name'] or chat['id'] or 'Unnamed'} ({chat['file']})", f"    {'; '.join(facts)}"
