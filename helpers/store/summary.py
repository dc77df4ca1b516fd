"""The ledger's tables as the `stats` route shows them."""

import json
import sqlite3
from collections.abc import Sequence
from typing import Any

from ..core.verdict import OUTCOMES
from .entries import TurnEnd
from .tables import EVENT_COLUMNS, FORMAT_VERSION, WATCHED

COSTS = ("extra_requests", "extra_tokens")
COUNTERS = tuple(
    f"{name}_total"
    for name in (
        *("misformats", "repairs", "repair_failures", "aborts", "continuations"),
        *("cascade_attempts", "cascade_calls", "cascade_repairs", "cascade_failures"),
        *("repeat_warnings", "repeat_stops", "degenerate_calls", "blocked_calls"),
        *("budget_stops", "depth_refusals", "setup_stops", "host_stops", "hand_overs", "hand_over_rescues"),
        *("swallowed_commands", "ended_jobs_noticed", "commands_not_sent", "misses_explained", "patched_files_kept"),
        *("not_done_notes", "watched_stops", "watched_blocks", "errors"),
    )
)

Rows = Sequence[dict[str, Any]]


def read(db: sqlite3.Connection) -> dict[str, Any]:
    db.row_factory = sqlite3.Row
    db.execute("BEGIN")
    events = f"id, {', '.join(EVENT_COLUMNS)}, evidence != '' AS has_case FROM events ORDER BY id DESC"
    queries = ("* FROM counts ORDER BY n DESC, name", "* FROM hours ORDER BY hour", events)
    return of(*([dict(row) for row in db.execute(f"SELECT {query}")] for query in queries))


def of(counts: Rows = (), hours: Rows = (), events: Rows = ()) -> dict[str, Any]:
    """Returns what happened, what only would have happened, and the events of both."""

    def rows(given: Rows, key: str, watched: bool) -> Rows:
        own = (row for row in given if row[key].startswith(WATCHED) == watched)
        return [row | {key: row[key].removeprefix(WATCHED)} for row in own]

    real, watched = (_sums(rows(counts, "kind", each), rows(hours, "outcome", each)) for each in (False, True))
    return {"format_version": FORMAT_VERSION, **real, "watched": watched, "events": [_event(each) for each in events]}


def _sums(counts: Rows, hours: Rows) -> dict[str, Any]:
    """Returns the totals and the table by model. A total is the sum of the same rows as the table's."""
    totals: dict[str, dict[str, int]] = {
        "counter": dict.fromkeys(COUNTERS, 0),
        "outcome": dict.fromkeys(OUTCOMES, 0),
        "turn": dict.fromkeys(map(str, TurnEnd), 0),
        "cost": dict.fromkeys(COSTS, 0),
        "fix": {},
        "cause": {},
    }
    for row in (row for row in counts if row["kind"] in totals):
        totals[row["kind"]][row["name"]] = totals[row["kind"]].get(row["name"], 0) + row["n"]
    return {
        "counters": totals["counter"],
        "outcomes": totals["outcome"],
        "turns": totals["turn"],
        "costs": totals["cost"],
        "fixes": totals["fix"],
        "causes": totals["cause"],
        "models": _models([row for row in counts if row["kind"] != "counter"]),
        "hours": [{"time": row["hour"] * 3600, "outcome": row["outcome"], "count": row["n"]} for row in hours],
    }


def _event(row: dict[str, Any]) -> dict[str, Any]:
    return {**row, "reasons": json.loads(row["reasons"]), **{key: bool(row[key]) for key in ("watched", "has_case")}}


def blank_model(name: str) -> dict[str, Any]:
    numbers = (*OUTCOMES, *COSTS, "handed_over", "replies", "misformat_rate", "refusal_rate", "stop_rate")
    tables = {"turns": dict.fromkeys(map(str, TurnEnd), 0), "stops": {}, "causes": {}}
    return {"model": name, **dict.fromkeys(numbers, 0), "commonest_fault": "", **tables}


def _models(counts: Rows) -> list[dict[str, Any]]:
    models: dict[str, dict[str, Any]] = {}
    for row in counts:
        kind, model = row["kind"], models.setdefault(row["model"], blank_model(row["model"]))
        if kind in ("fix", "cause"):
            model["commonest_fault"] = model["commonest_fault"] or row["name"]
        if kind != "fix":
            model.get(f"{kind}s", model)[row["name"]] = row["n"]
    for model in models.values():
        replies = model["replies"] = sum(model[outcome] for outcome in OUTCOMES)
        model["misformat_rate"] = (model["repaired"] + model["refused"]) / (replies or 1)
        model["refusal_rate"] = model["refused"] / (replies or 1)
        model["stop_rate"] = model["turns"][TurnEnd.STOPPED] / (sum(model["turns"].values()) or 1)
    return sorted(models.values(), key=_trouble, reverse=True)


def _trouble(model: dict[str, Any]) -> tuple[float, ...]:
    """Returns the key that ranks the models by how much trouble they have.

    Calling no tool counts by itself, since such a model has nothing refused. A repair costs nothing, so it only breaks
    a tie.
    """
    turns = model["turns"]
    calls_none = bool(turns[TurnEnd.WITHOUT_TOOL] and not turns[TurnEnd.ANSWERED])
    rescues = model["handed_over"] / (sum(turns.values()) or 1)
    return model["stop_rate"], rescues, calls_none, model["refusal_rate"], model["misformat_rate"]
