"""Every published figure. Each time is a ratio of two measurements from this one run."""

import sys

import accuracy
import audit
import edits
import hint
import judging
import live
import prose
import runs
import terminal
import turns

PARTS = {
    "accuracy": accuracy.repairs,
    "writes": accuracy.writes,
    "edits": edits.real_edits,
    "new_files": edits.new_files,
    "edit_speed": edits.speed,
    "loops": accuracy.loops,
    "prose": prose.asked_about,
    "runs": runs.stuck_and_successful,
    "recent_runs": runs.recent_models,
    "speed": judging.speed,
    "growth": judging.growth,
    "audit": audit.memory,
    "terminal": terminal.everyday_jobs,
    "turns": turns.whole_turns,
    "step_300": turns.step_300,
    "stress": turns.stress,
    "hint": hint.after_a_miss,
    "live": live.compare,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or [name for name in PARTS if name != "live"]:
        print(f"\n## {name}", flush=True)
        PARTS[name]()
