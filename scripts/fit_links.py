"""Fits the link model, and validates it on repositories that it was not fitted on.

    PYTHONPATH=scripts python3 scripts/fit_links.py SET...     writes src/link/weights.json
    PYTHONPATH=scripts python3 scripts/fit_links.py --check    checks that file against the corpus

Each SET is a folder that `field/make_field_set.py` wrote. The corpus is always used.
The terms come from the binary itself, which logs them for every candidate under -v.
"""

import json
import math
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import harness

WEIGHTS = harness.ROOT / "src/link/weights.json"
MAX_CALIBRATION_ERROR = 0.05
WORTH_A_ROW = 0.1
MOST_FROM_TOTALS = 0.8
# The hooks that labelled the corpus were wrong about this share of the pairs.
LABEL_NOISE = 0.02

Terms = dict[str, float]
Prior = dict[str, tuple[float, float]]

# Each weight's mean and spread before any data. The corpus has almost no abandoned sessions,
# read-only sessions or recorded pull requests, so those weights stay near their means.
TRANSCRIPT_PRIOR: Prior = {
    "baseline": (-3.0, 1.0),
    "no trace": (-2.0, 0.3),
    "own commit": (6.0, 1.0),
    "another session's commit": (-1.0, 0.3),
    "share of lines": (4.0, 1.0),
    "number of lines": (0.5, 0.2),
    "share of files": (3.0, 1.0),
    "lines from other sessions": (-1.0, 1.0),
    "lines discarded": (-1.0, 0.2),
    "delay": (-0.3, 0.2),
    "branch": (0.5, 0.3),
    "agent trailer": (0.3, 0.3),
    "pull request": (1.0, 0.3),
}
TOTALS_PRIOR: Prior = {
    "baseline": (0.0, 0.5),
    "no edits": (-3.0, 1.0),
    "before the session": (-2.0, 1.0),
    "time into the session": (0.0, 0.5),
    "time after the session": (-0.3, 0.2),
    "agent trailer": (1.0, 0.5),
}


@dataclass(frozen=True)
class Pair:
    """A session and a change whose truth is known."""

    repository: str
    person: str
    linked: bool
    # Hooks often name idle sessions beside the one that did the work.
    is_one_of_several: bool
    in_window: bool
    # One for each commit of the change that is a candidate.
    candidates: list[Terms]

    def is_fit_to_learn_from(self) -> bool:
        """Field sets hold only sessions that led to commits, so they overrate a session with no trace."""
        has_trace = self.repository == "corpus" or any(not terms["no trace"] for terms in self.candidates)
        return bool(self.candidates) and has_trace and not self.is_one_of_several


def probability(weights: Terms, terms: Terms) -> float:
    return 1 / (1 + math.exp(-sum(weights[name] * value for name, value in terms.items())))


def predict(weights: Terms, pair: Pair) -> float:
    return max((probability(weights, terms) for terms in pair.candidates), default=0.0)


def fit(pairs: list[Pair], prior: Prior) -> Terms:
    """The most probable weights, by Newton steps on one weight at a time.

    A person's pairs count by the square root of their number, so that no one's habits prevail.
    """
    pairs = [pair for pair in pairs if pair.is_fit_to_learn_from()]
    sizes = Counter(pair.person for pair in pairs)
    scale = len(pairs) / sum(math.sqrt(size) for size in sizes.values())
    counts = [scale / math.sqrt(sizes[pair.person]) for pair in pairs]
    weights = {name: mean for name, (mean, _) in prior.items()}
    rows = [max(pair.candidates, key=lambda terms: probability(weights, terms)) for pair in pairs]
    odds = [sum(weights[name] * value for name, value in terms.items()) for terms in rows]
    columns = {name: [(i, terms[name]) for i, terms in enumerate(rows) if terms[name]] for name in prior}
    moved = math.inf
    while moved > 1e-5:
        moved = 0.0
        for name, (mean, spread) in prior.items():
            slope, curvature = (mean - weights[name]) / spread**2, 1 / spread**2
            for i, value in columns[name]:
                p = 1 / (1 + math.exp(-odds[i]))
                says_yes = 1 - LABEL_NOISE if pairs[i].linked else LABEL_NOISE
                truly = p * says_yes / (p * says_yes + (1 - p) * (1 - says_yes))
                slope += counts[i] * (truly - p) * value
                curvature += counts[i] * p * (1 - p) * value**2
            step = max(-0.5, min(0.5, slope / curvature))
            weights[name] += step
            moved = max(moved, abs(step))
            for i, value in columns[name]:
                odds[i] += step * value
    return {name: round(weight, 2) for name, weight in weights.items()}


def cross_validate(pairs: list[Pair], prior: Prior, group: Callable[[Pair], str]) -> list[tuple[Pair, float]]:
    """Each pair's probability, from weights fitted without its group."""
    groups = {group(pair) for pair in pairs}
    without = {name: fit([pair for pair in pairs if group(pair) != name], prior) for name in groups}
    return [(pair, predict(without[group(pair)], pair)) for pair in pairs]


def calibration_error(predictions: list[tuple[Pair, float]]) -> float:
    """The mean gap between probability and truth over ten bins of equal width, on proposed pairs."""
    proposed = [(pair, p) for pair, p in predictions if pair.in_window or p >= WORTH_A_ROW]
    predictions = [(pair, p) for pair, p in proposed if not pair.is_one_of_several]
    gaps = [0.0] * 10
    for pair, p in predictions:
        gaps[min(9, int(p * 10))] += p - pair.linked
    return sum(map(abs, gaps)) / len(predictions)


def accuracy(predictions: Iterable[tuple[Pair, float]]) -> str:
    counts = Counter((pair.linked, p >= 0.5, pair.is_one_of_several) for pair, p in predictions)
    found, missed = counts[True, True, False], counts[True, False, False]
    true, false = found + counts[True, True, True], counts[False, True, False]
    return (
        f"precision {true / max(1, true + false):.3f} of {true + false}, "
        f"recall {found / max(1, found + missed):.3f} of {found + missed}"
    )


class Truth:
    def __init__(self, path: Path) -> None:
        self.changes = [row for row in harness.read_jsonl(path) if "commits" in row]
        self.change_of = {sha: i for i, change in enumerate(self.changes) for sha in change["commits"]}

    def linked(self, person: str, session: str, index: int) -> bool | None:
        """None where the labels do not say."""
        change = self.changes[index]
        if session in change["sessions"]:
            return True
        if session in change["unsure"] or (not change["labelled"] and person in change["people"]):
            return None
        return False


def window_rows(
    machine: harness.Machine, clone: Path, sessions: list[dict[str, Any]], emails: list[str]
) -> Iterator[dict[str, Any]]:
    """An undecided row of impact.jsonl for each commit made during or just after a session."""
    log = machine.git("log", "--branches", "--remotes", "--no-merges", "--format=%H %ae %at", cwd=clone)
    commits = [words for words in map(str.split, log.splitlines()) if words[1] in emails]
    sizes = dict.fromkeys(("files", "added", "deleted", "commits_kept", "commits_reverted"), 0)
    for session in sessions:
        start, end = (datetime.fromisoformat(session[key]).timestamp() for key in ("start", "end"))
        for sha, _, time in commits:
            if start - 5 * 60 <= int(time) <= end + 30 * 60:
                authored = datetime.fromtimestamp(int(time), UTC).isoformat()
                commit = {"sha": sha, "ts": authored, "on_default_branch": False, **sizes}
                yield {**session, **sizes, "repo_label": "", "link": "window", "commits": [commit]}


def observe(
    source: Path, person: dict[str, Any], machine: harness.Machine, clone: Path
) -> tuple[list[Pair], list[Pair]]:
    """One person's pairs, as transcripts show them and, in the corpus, as totals do."""
    name = person["person"]
    truth = Truth(source / "truth.jsonl")
    is_corpus = source == harness.SHARED / "corpus"

    def logged(*options: str | Path) -> dict[tuple[str, int], list[Terms]]:
        found: dict[tuple[str, int], list[Terms]] = {}
        run = machine.run([harness.BINARY, "-v", "run", "--dry-run", *options], clone)
        for line in run.stderr.splitlines():
            if " candidate [" in line:
                session, sha, _, _, terms = json.loads(line.partition(" candidate ")[2])
                found.setdefault((session, truth.change_of[sha]), []).append(terms)
        return found

    (machine.folder / "sessions.jsonl").write_text(machine.decide("sessions", "--json", cwd=clone))
    sessions = harness.read_jsonl(machine.folder / "sessions.jsonl")
    candidates = logged()
    windows = {}
    if is_corpus:
        rows = window_rows(machine, clone, sessions, person["emails"])
        (machine.folder / "impact.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        windows = logged("--in", machine.folder)

    def pairs(keys: Iterable[tuple[str, int]], terms: dict[tuple[str, int], list[Terms]]) -> list[Pair]:
        found = []
        for key in sorted(keys):
            change = truth.changes[key[1]]
            if (linked := truth.linked(name, *key)) is not None:
                several = linked and not is_corpus and len(change["sessions"] + change["unsure"]) > 1
                who = f"{source.name}/{name}"
                found.append(Pair(source.name, who, linked, several, key in windows, terms.get(key, [])))
        return found

    ids = {row["session_id"] for row in sessions}
    wanted = {
        (session, i) for i, c in enumerate(truth.changes) for session in c["sessions"] if session in ids
    }
    return pairs({*candidates, *windows, *wanted}, candidates), pairs(windows, windows)


def report(title: str, predictions: list[tuple[Pair, float]]) -> float:
    error = calibration_error(predictions)
    print(f"{title}: {accuracy(predictions)}, calibration error {error:.3f}")
    repositories = sorted({pair.repository for pair, _ in predictions})
    for name in repositories if len(repositories) > 1 else []:
        print(f"  {name}: {accuracy(item for item in predictions if item[0].repository == name)}")
    return error


def main() -> None:
    is_check = sys.argv[1:] == ["--check"]
    sets = [] if is_check else [Path(name).resolve() for name in sys.argv[1:]]
    harness.expect(is_check or sets, "name the field sets: one team's habits must not decide the weights")
    with harness.scratch() as folder:
        corpus = harness.Corpus(folder)
        observed = [observe(corpus.source, it, *corpus.checkout(it["person"], [it])) for it in corpus.people]
        for source in sets:
            for person in json.loads((source / "authors.json").read_text()):
                checkout = harness.field_checkout(folder / source.name / person["person"], source, [person])
                observed.append(observe(source, person, *checkout))
    transcript = [pair for pairs, _ in observed for pair in pairs]
    totals = [pair for _, pairs in observed for pair in pairs]

    stored = json.loads(WEIGHTS.read_text())
    error = report("The stored weights", [(pair, predict(stored["transcript"], pair)) for pair in transcript])
    held_out = cross_validate(totals, TOTALS_PRIOR, lambda pair: pair.person)
    bounded = [(pair, max(1 - MOST_FROM_TOTALS, min(MOST_FROM_TOTALS, p))) for pair, p in held_out]
    report("From totals, each person held out", bounded)
    totals_weights = fit(totals, TOTALS_PRIOR)
    if is_check:
        drift = max(abs(stored["totals"][name] - weight) for name, weight in totals_weights.items())
        harness.expect(drift <= 0.1, f"a weight is {drift:.2f} from its fit: run scripts/fit_links.py")
        harness.expect(error <= MAX_CALIBRATION_ERROR, f"the calibration error is {error:.3f}")
    else:
        held_out = cross_validate(transcript, TRANSCRIPT_PRIOR, lambda pair: pair.repository)
        report("Each repository held out", held_out)
        weights = {"transcript": fit(transcript, TRANSCRIPT_PRIOR), "totals": totals_weights}
        WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
