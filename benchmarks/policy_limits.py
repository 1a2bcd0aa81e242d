"""Time and memory of `policy check` on policies that are at, or just past, each size limit."""

import harness

MAX_TEXT = 64 * 1024
# A refusal is a result here too, and `measure` accepts only success.
COMPILE_OR_REFUSE = '"$0" policy check - <"$1"; [ $? -le 1 ]'


def union(count: int, branch: str) -> str:
    return "|".join(branch.format(index) for index in range(count))


def chain(length: int) -> str:
    return ";".join(["test(a)"] * length)


def remembering(events: int) -> str:
    """Must remember the last `events` events, so it has two to that power of states."""
    return "(test(a)|test(b))*;test(a)" + ";(test(a)|test(b))" * (events - 1)


POLICIES = {
    "1,024 states in a row": chain(1023),
    "1,024 states by blow-up": remembering(10),
    "a billion states": remembering(30),
    "a million edges": f"({union(1023, 'test(e{0});act(a{0})')})*",
    "wide complement": f"not({chain(1000)})|{union(1200, 'test(e{0})')}",
    "too wide a complement": f"not({chain(1000)})|{union(4500, 'test(e{0})')}",
    "64 nested complements": "not(" * 63 + remembering(9) + ")" * 63,
    "many complements": "|".join([f"not(not({remembering(9)});not(test(a)*))"] * 300),
    "large closures": f"{remembering(10)}|({union(1500, 'test(a)*|test(b)*')})*",
    "a million large closures": f"({union(1000, 'test(e{0})')})*;({union(1000, 'test(e{0});act(a{0})')})",
    "3,000 optional steps": ";".join(f"test(e{i % 999})*" for i in range(3000)),
    "64 KiB of stars": "test(a)".ljust(MAX_TEXT, "*"),
    "64 KiB of brackets": "(" * MAX_TEXT,
}


def main() -> None:
    with harness.scratch() as folder:
        machine, file = harness.Machine(folder), folder / "policy"
        results = []
        for name, policy in POLICIES.items():
            harness.expect(len(policy) <= MAX_TEXT, f"{name} is too long to reach the compiler")
            file.write_text(policy)
            done = machine.run([harness.BINARY, "policy", "check", "-"], stdin=policy, status=None)
            outcome = (done.stdout or done.stderr.split("\n")[0]).strip().split("\n")[-1]
            harness.expect(done.returncode == 0 or "error[policy." in outcome, f"{name}: {done.stderr}")
            result = machine.measure(["sh", "-c", COMPILE_OR_REFUSE, harness.BINARY, file], runs=3)
            print(f"{name:26}{result.cpu_seconds:6.2f} s{result.peak_mb:5.0f} MB  {outcome}")
            results.append(result)
        harness.figure("slowest policy", max(result.seconds for result in results), 1, " s")
        harness.figure("most memory for a policy", max(result.peak_mb for result in results), 100, " MB")


if __name__ == "__main__":
    main()
