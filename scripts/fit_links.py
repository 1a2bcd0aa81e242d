"""Fits the link model on the corpus, and validates it on people that it was not fitted on.

    PYTHONPATH=scripts python3 scripts/fit_links.py            writes src/link/weights.json
    PYTHONPATH=scripts python3 scripts/fit_links.py --check    fails if that file is stale

The evidence comes from the binary itself, which logs every candidate under -v.
"""

import json
import math
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import harness

WEIGHTS = harness.ROOT / "src/link/weights.json"
MAX_CALIBRATION_ERROR = 0.05
WORTH_A_ROW = 0.1
CONVINCING_LINES = 10
KEPT_OF_A_DRAFT = 0.2
MOST_FROM_TOTALS = 0.8
# The hooks that labelled the corpus were wrong about this share of the pairs.
LABEL_NOISE = 0.02
EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit", "apply_patch", "edit", "write")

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

    person: str
    linked: bool
    in_window: bool
    # One for each commit of the change that is a candidate.
    candidates: list[Terms]


def sign(holds: bool | None) -> float:
    return 0.0 if holds is None else 1.0 if holds else -1.0


def transcript_terms(evidence: dict[str, Any]) -> Terms:
    """The same terms as in src/link/model.rs."""

    def share(part: str, whole: str) -> float:
        return math.sqrt(min(1, evidence[part] / max(1, evidence[whole])))

    ours = evidence["lines_from_session"]
    doubt = 1 / (1 + ours / CONVINCING_LINES)
    kept = ours / max(1, ours + evidence["lines_left_out"])
    abandoned = max(0, 1 - kept / KEPT_OF_A_DRAFT) * (1 - min(1, ours / max(1, evidence["lines"])))
    return {
        "baseline": 1.0,
        "no trace": not (ours or evidence["files_from_session"] or evidence["committed_by_session"]),
        "own commit": evidence["committed_by_session"],
        "another session's commit": evidence["committed_by_other_session"],
        "share of lines": share("lines_from_session", "lines"),
        "number of lines": math.log1p(ours),
        "share of files": share("files_from_session", "files"),
        "lines from other sessions": doubt * share("lines_from_other_sessions", "lines"),
        "lines discarded": abandoned * math.log1p(evidence["lines_left_out"]),
        "delay": doubt * math.log1p(evidence["minutes_to_commit"]),
        "branch": sign(evidence.get("on_session_branch")),
        "agent trailer": sign(evidence.get("trailer_names_harness")),
        "pull request": evidence["in_session_pull_request"],
    }


def totals_terms(edits: int, after_start: float, after_end: float, has_trailer: bool) -> Terms:
    return {
        "baseline": 1.0,
        "no edits": edits == 0,
        "before the session": after_start < 0,
        "time into the session": math.log1p(max(0, after_start // 60)),
        "time after the session": math.log1p(max(0, after_end // 60)),
        "agent trailer": has_trailer,
    }


def probability(weights: Terms, terms: Terms) -> float:
    return 1 / (1 + math.exp(-sum(weights[name] * value for name, value in terms.items())))


def predict(weights: Terms, pair: Pair) -> float:
    return max((probability(weights, terms) for terms in pair.candidates), default=0.0)


def fit(pairs: list[Pair], prior: Prior) -> Terms:
    """The most probable weights, by Newton steps on one weight at a time.

    A person's pairs count by the square root of their number, so that no one's habits prevail.
    """
    pairs = [pair for pair in pairs if pair.candidates]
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


def cross_validate(pairs: list[Pair], prior: Prior) -> list[tuple[Pair, float]]:
    """Each pair's probability, from weights fitted without its person."""
    people = sorted({pair.person for pair in pairs})
    without = {person: fit([pair for pair in pairs if pair.person != person], prior) for person in people}
    return [(pair, predict(without[pair.person], pair)) for pair in pairs]


def calibration_error(predictions: list[tuple[Pair, float]]) -> float:
    """The mean gap between probability and truth over ten bins of equal width."""
    gaps = [0.0] * 10
    for pair, p in predictions:
        gaps[min(9, int(p * 10))] += p - pair.linked
    return sum(map(abs, gaps)) / len(predictions)


def accuracy(predictions: Iterable[tuple[Pair, float]]) -> str:
    counts = Counter((pair.linked, p >= 0.5) for pair, p in predictions)
    true, false, missed = counts[True, True], counts[False, True], counts[True, False]
    precision, recall = true / max(1, true + false), true / max(1, true + missed)
    return (
        f"precision {precision:.3f} recall {recall:.3f} f1 {2 * true / max(1, 2 * true + false + missed):.3f}"
    )


class Truth:
    def __init__(self, path: Path) -> None:
        self.changes = [row for row in harness.read_jsonl(path) if "commits" in row]
        self.change_of = {sha: i for i, change in enumerate(self.changes) for sha in change["commits"]}

    def linked(self, person: str, session: str, index: int) -> bool | None:
        """None where the corpus does not say."""
        change = self.changes[index]
        if session in change["sessions"]:
            return True
        if session in change["unsure"] or (not change["labelled"] and person in change["people"]):
            return None
        return False


def observe(corpus: harness.Corpus, truth: Truth, person: dict[str, Any]) -> tuple[list[Pair], list[Pair]]:
    """One person's pairs, as transcripts show them and as totals do."""
    name = person["person"]
    machine, clone = corpus.checkout(name, [person])
    built_in = json.loads(WEIGHTS.read_text())["transcript"]
    candidates: dict[tuple[str, int], list[Terms]] = {}
    for line in machine.run([harness.BINARY, "-v", "run", "--dry-run"], clone).stderr.splitlines():
        if " candidate [" in line:
            session, sha, p, evidence = json.loads(line.partition(" candidate ")[2])
            terms = transcript_terms(evidence)
            harness.expect(
                abs(probability(built_in, terms) - p) <= 0.001,
                f"the binary's terms or weights are not these: rebuild it\n{line}",
            )
            candidates.setdefault((session, truth.change_of[sha]), []).append(terms)

    windows: dict[tuple[str, int], list[Terms]] = {}
    sessions = [json.loads(line) for line in machine.decide("sessions", "--json", cwd=clone).splitlines()]
    fields = "--format=%H %ae %at %(trailers:key=Co-authored-by,separator=%x20)"
    log = machine.git("log", "--branches", "--remotes", "--no-merges", fields, cwd=clone)
    commits = [words for words in map(str.split, log.splitlines()) if words[1] in person["emails"]]
    for row in sessions:
        start, end = (datetime.fromisoformat(row[key]).timestamp() for key in ("start", "end"))
        edits = sum(row["tools"].get(tool, 0) for tool in EDIT_TOOLS)
        for sha, _, time, *trailers in commits:
            if start - 5 * 60 <= int(time) <= end + 30 * 60:
                terms = totals_terms(edits, int(time) - start, int(time) - end, "Claude" in trailers)
                windows.setdefault((row["session_id"], truth.change_of[sha]), []).append(terms)

    def pairs(keys: Iterable[tuple[str, int]], terms: dict[tuple[str, int], list[Terms]]) -> list[Pair]:
        labelled = ((key, truth.linked(name, *key)) for key in sorted(keys))
        return [
            Pair(name, yes, key in windows, terms.get(key, [])) for key, yes in labelled if yes is not None
        ]

    ids = {row["session_id"] for row in sessions}
    wanted = {
        (session, i) for i, c in enumerate(truth.changes) for session in c["sessions"] if session in ids
    }
    return pairs({*candidates, *windows, *wanted}, candidates), pairs(windows, windows)


def validate(title: str, pairs: list[Pair], prior: Prior, bound: Callable[[float], float]) -> float:
    predictions = [(pair, bound(p)) for pair, p in cross_validate(pairs, prior)]
    print(f"{title}, each person held out in turn: {accuracy(predictions)}")
    for person in sorted({pair.person for pair in pairs}):
        print(f"  {person}: {accuracy(item for item in predictions if item[0].person == person)}")
    proposed = [(pair, p) for pair, p in predictions if pair.in_window or p >= WORTH_A_ROW]
    error = calibration_error(proposed)
    print(f"  calibration error {error:.3f} on {len(proposed)} proposed pairs")
    return error


def main() -> None:
    with harness.scratch() as folder:
        corpus = harness.Corpus(folder)
        truth = Truth(corpus.source / "truth.jsonl")
        observed = [observe(corpus, truth, person) for person in corpus.people]
    transcript = [pair for pairs, _ in observed for pair in pairs]
    totals = [pair for _, pairs in observed for pair in pairs]

    error = validate("From transcripts", transcript, TRANSCRIPT_PRIOR, lambda p: p)
    validate(
        "From totals", totals, TOTALS_PRIOR, lambda p: max(1 - MOST_FROM_TOTALS, min(MOST_FROM_TOTALS, p))
    )
    weights = {"transcript": fit(transcript, TRANSCRIPT_PRIOR), "totals": fit(totals, TOTALS_PRIOR)}
    if sys.argv[1:] == ["--check"]:
        stored = json.loads(WEIGHTS.read_text())
        drift = max(abs(stored[model][name] - w) for model in weights for name, w in weights[model].items())
        harness.expect(drift <= 0.1, f"a weight is {drift:.2f} from its fit: run scripts/fit_links.py")
        harness.expect(error <= MAX_CALIBRATION_ERROR, f"the calibration error is {error:.3f}")
    else:
        WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
