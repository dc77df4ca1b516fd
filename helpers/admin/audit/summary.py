"""An audit's main findings in words, for the terminal and the dashboard alike."""

import re
from typing import Any

from .replay import PHRASES

Rows = list[tuple[int, str]]
_ONE_OR_MANY = re.compile(r"<([^<|>]*)\|([^<|>]*)>")


def lead(report: dict[str, Any]) -> list[str]:
    """Returns the sentences that open a report: what the plugin would gain, and what it would cost."""
    tasks = report["tasks"]
    if not tasks["total"]:
        return ["These chats hold no task to judge."]
    affected, clean = (sum(tasks[key].values()) for key in ("affected", "clean"))
    total = counted(tasks["total"], "<task|tasks>")
    sentences = [f"{affected:,} of {total} had a reply that Agent Zero v2.6 would drop or alter."]
    if affected:
        sentences.append(
            "Of those, the plugin would keep {carried:,} going with no extra request, "
            "ask the model again in {asked:,}, and stop a loop in {stopped:,}.".format_map(tasks["affected"])
        )
    if clean:
        cost = "the plugin would ask the model again in {asked:,} and stop a loop in {stopped:,}.".format_map(
            tasks["clean"]
        )
        sentences.append(f"Of the {counted(clean, '<task|tasks>')} not affected, {cost}")
    return sentences


def sections(report: dict[str, Any]) -> dict[str, Rows]:
    """Returns counts by title. They keep the record, the host alone and the plugin apart, and omit what is zero."""
    tasks, endings, host = report["tasks"], report["tasks"]["endings"], report["bare_host"]
    found = {
        "What happened in these chats": [
            (endings["answered"], "<task|tasks> reached an answer"),
            (tasks["answered_with_work_undone"], "<answer|answers> followed work that was not done"),
            (endings["died"], "<task|tasks> ended in silence, with no answer and no error"),
            (endings["unfinished"], "<task was|tasks were> stopped, hit an error or <was|were> still running"),
            (report["swallowed_commands"], "<command|commands> never ran, because the terminal was busy"),
            (report["swallowed_after_job_ended"], "of those met a job that had already ended"),
            (report["ran_damaged"], "<call|calls> ran with a part of <its|their> text lost"),
        ],
        "What Agent Zero v2.6 would do without the plugin": [
            (host["dropped"], "<reply|replies> would be dropped, so that nothing runs"),
            (host["altered"], "<call|calls> would run with altered arguments"),
            (host["at_risk"], "<call is|calls are> followed by text, and would run only if the stream pauses there"),
            (tasks["clean_but_at_risk"], "<task has|tasks have> only that risk, and <counts|count> as not affected"),
        ],
        "What the plugin would do": [
            (report["outcomes"]["repaired"], "<reply|replies> would be repaired"),
            (report["outcomes"]["refused"], "<reply|replies> would be refused, at the cost of one request<| each>"),
            (report["loops"], "<loop|loops> would be stopped"),
            (report["steps_saved"], "<step|steps> would be saved by stopping loops"),
            *(
                (count, f"<task|tasks> that reached an answer would be stopped for {PHRASES[rule]}")
                for rule, count in tasks["answered_stop_rules"].items()
            ),
            *(
                (count, f"<task that was|tasks that were> not affected would have a reply sent back: {PHRASES[cause]}")
                for cause, count in tasks["clean_asked_about"].items()
            ),
        ],
        "Left out, or known only in part": [
            (
                report["from_log"],
                "<reply is|replies are> judged from the chat's log, because its history lacks <it|them>",
            ),
            (report["outside_tasks"], "<reply|replies> of subordinates <is|are> judged, but <fits|fit> no task"),
            (report["not_judged"], "<reply is|replies are> not judged, because the chat has not kept the whole text"),
            (report["tasks_not_judged"], "<task is|tasks are> not counted, because the chat holds no reply to judge"),
            (report["unreadable_files"], "<file|files> could not be read"),
        ],
    }
    worded = {title: [(n, _agreeing(n, words)) for n, words in rows if n] for title, rows in found.items()}
    return {title: rows for title, rows in worded.items() if rows}


def counted(count: int, words: str) -> str:
    """Returns the count and the words after it, so that "<task|tasks>" gives "1 task" or "2 tasks"."""
    return f"{count:,} {_agreeing(count, words)}"


def _agreeing(count: int, words: str) -> str:
    """Chooses the singular or the plural of each pair of words in angle brackets."""
    return _ONE_OR_MANY.sub(r"\1" if count == 1 else r"\2", words)
