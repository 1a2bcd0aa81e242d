"""How much of the corpus `local,jev` has to pay for."""

import json

from fake_jev import fake_jev
from harness import Corpus, figure, scratch


def main() -> None:
    with scratch() as folder, fake_jev() as jev:
        corpus = Corpus(folder)
        machine, clone = corpus.checkout("team", corpus.people)
        report = machine.decide("run", "--vendor", "local,jev", "--format", "json", cwd=clone, env=jev.env)
    sessions = len(json.loads(report)["sessions"])
    questions = sum(len(body["questions"]) for body in jev.bodies)
    figure(
        f"local,jev: paid questions for each session ({questions} for {sessions})", questions / sessions, 0.5
    )


if __name__ == "__main__":
    main()
