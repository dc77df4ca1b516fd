"""Every published figure. Each time is a ratio of two measurements from this one run."""

import sys

import accuracy
import judging
import turns

PARTS = {
    "accuracy": accuracy.repairs,
    "writes": accuracy.writes,
    "loops": accuracy.loops,
    "speed": judging.speed,
    "growth": judging.growth,
    "turns": turns.whole_turns,
    "stress": turns.stress,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        print(f"\n## {name}", flush=True)
        PARTS[name]()
