"""An audit's main findings in words, for the terminal and the dashboard alike."""

from typing import Any

from .replay import PHRASES

Rows = list[tuple[int, str]]


def lead(report: dict[str, Any]) -> list[str]:
    """Returns the sentences that open a report: what the plugin would gain, and what it would cost."""
    tasks = report["tasks"]
    if not tasks["total"]:
        return ["These chats hold no task to judge."]
    affected, clean = (sum(tasks[key].values()) for key in ("affected", "clean"))
    sentences = [f"{affected:,} of {_tasks(tasks['total'])} had a reply that Agent Zero v2.6 would drop or alter."]
    if affected:
        sentences.append(
            "Of those, the plugin would carry {carried:,} with no extra request, "
            "ask the model again in {asked:,}, and stop a loop in {stopped:,}.".format_map(tasks["affected"])
        )
    if clean:
        cost = "the plugin would ask the model again in {asked:,} and stop a loop in {stopped:,}.".format_map(
            tasks["clean"]
        )
        sentences.append(f"Of the {_tasks(clean)} not affected, {cost}")
    return sentences


def sections(report: dict[str, Any]) -> dict[str, Rows]:
    """Returns counts by title. They keep the record, the host alone and the plugin apart, and omit what is zero."""
    tasks, endings, host = report["tasks"], report["tasks"]["endings"], report["bare_host"]
    found = {
        "What happened in these chats": [
            (endings["answered"], "tasks reached an answer"),
            (tasks["answered_with_work_undone"], "of those answers followed work that was not done"),
            (endings["died"], "tasks died with no action, answer or reason"),
            (endings["unfinished"], "tasks were stopped, hit an error or were still running"),
            (report["swallowed_commands"], "commands never ran, because the terminal was busy"),
            (report["ran_damaged"], "calls ran although they were damaged"),
        ],
        "What Agent Zero v2.6 would do without the plugin": [
            (host["dropped"], "replies would be dropped, so that nothing runs"),
            (host["altered"], "calls would run with altered arguments"),
            (host["at_risk"], "calls have text after them, and run only if the stream pauses before it"),
            (tasks["clean_but_at_risk"], "tasks have only that risk, and are counted as unaffected"),
        ],
        "What the plugin would do": [
            (report["outcomes"]["repaired"], "replies would be repaired"),
            (report["outcomes"]["refused"], "replies would be refused, at the cost of one request each"),
            (report["loops"], "loops would be stopped"),
            (report["steps_saved"], "steps would be saved by those stops"),
            *(
                (count, f"tasks that reached an answer would be stopped for {PHRASES[rule]}")
                for rule, count in tasks["answered_stop_rules"].items()
            ),
            *(
                (count, f"unaffected tasks would cost a request for a reply: {PHRASES[cause]}")
                for cause, count in tasks["clean_asked_about"].items()
            ),
        ],
        "Left out, or known only in part": [
            (report["from_log"], "replies survive only in the log, and are judged with the results shown there"),
            (report["outside_tasks"], "replies of subordinates are judged, but fit no task"),
            (report["not_judged"], "replies are not judged, because the log keeps only a part of them"),
            (report["unreadable_files"], "files could not be read"),
        ],
    }
    return {title: kept for title, rows in found.items() if (kept := [row for row in rows if row[0]])}


def _tasks(count: int) -> str:
    return f"{count:,} task" if count == 1 else f"{count:,} tasks"
