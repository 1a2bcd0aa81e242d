#!/usr/bin/env python3
"""Rewrites the built-in price table, and prints what a reviewer should know as Markdown.

The sources, best first: the `litellm` package on PyPI, the supplement below, and the model
catalogue in Pi's package on npm, which often has a new model sooner.
"""

import datetime
import json
import re
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path
from typing import Any

Entry = dict[str, Any]
Table = dict[str, Entry]

USAGE = Path(__file__).resolve().parent.parent / "src/usage"
DATE = re.compile(r"-20\d{6}$|-20\d\d-\d\d-\d\d$")

# Those who make the models, best source first. Resellers' prices are left out.
MAKERS = ["anthropic", "openai", "gemini", "vertex_ai-language-models", "xai", "deepseek", "mistral"]
MAKERS += ["vertex_ai", "moonshot", "zai", "minimax", "dashscope"]
# They list Claude by region, and still list the models that Anthropic's own API has retired.
CLAUDE_HOSTS = ["bedrock_converse", "bedrock", "vertex_ai-anthropic_models"]
PI_MAKERS = ["anthropic", "openai", "google", "xai", "deepseek", "mistral", "moonshotai", "zai", "minimax"]
PI_MAKERS += ["xiaomi", "meta"]
# They sell some models that no maker lists, and OpenCode gives some away.
PI_SELLERS = ["github-copilot", "opencode", "opencode-go"]

# The supplement. Each line names its source, and counts only until LiteLLM has the same fact.
SAME_PRICE = {
    "claude-opus-5-6": "claude-opus-5-5",  # Anthropic's model pages, December 2026
    "claude-sonnet-5-6": "claude-sonnet-5-5",  # the same
    "gpt-5.3-codex-spark": "gpt-5.2-codex",  # models.dev, July 2026; OpenAI publishes no rate
}
FACTORS: Table = {
    "claude-opus-4-6": {"fast": 6},  # Anthropic's pricing page
    "claude-opus-4-7": {"fast": 6},
    "claude-opus-4-8": {"fast": 2},
    "gpt-6.3-astra": {"fast": 2},  # OpenAI's model page, December 2026
}


def litellm_rates(entry: Entry, suffix: str = "") -> list[float]:
    """Input, output, cache read, five-minute write and one-hour write, for a million tokens."""

    def rate(field: str, fallback: float = 0) -> float:
        found = entry.get(field + suffix) or entry.get(field)
        return float(f"{found * 1e6:.6g}") if found else fallback

    fresh = rate("input_cost_per_token")
    write = rate("cache_creation_input_token_cost", fresh)
    hour = max(write, rate("cache_creation_input_token_cost_above_1hr"))
    return [fresh, rate("output_cost_per_token"), rate("cache_read_input_token_cost", fresh), write, hour]


def litellm_row(entry: Entry) -> Entry:
    first, *steps = entry.get("tiered_pricing") or [entry]
    long = [[int(step["range"][0]), litellm_rates(step)] for step in steps if "range" in step]
    for field in entry:
        if step := re.fullmatch(r"input_cost_per_token(_above_(\d+)k_tokens)", field):
            long.append([int(step[2]) * 1000, litellm_rates(entry, step[1])])
    row: Entry = {"rates": litellm_rates(first), "long": sorted(long)}
    for tier, suffix in [("fast", "priority"), ("flex", "flex"), ("ultrafast", "ultrafast")]:
        if row["rates"][0]:
            row[tier] = round(entry.get(f"input_cost_per_token_{suffix}", 0) * 1e6 / row["rates"][0], 3)
    special = entry.get("provider_specific_entry", {})
    row |= {"fast": special.get("fast") or row.get("fast"), "us_only": special.get("us")}
    return {key: value for key, value in row.items() if value}


def litellm_table(source: Table) -> Table:
    rows: Table = {}
    for provider in MAKERS + CLAUDE_HOSTS:
        for full_name, entry in source.items():
            if entry.get("litellm_provider") != provider or entry.get("mode") not in ("chat", "responses"):
                continue
            name = full_name.lower().removeprefix(provider.split("-")[0] + "/")
            if provider in CLAUDE_HOSTS:
                name = DATE.sub("", re.sub(r"(-v\d+(:\d+)?)?(@.*)?$", "", name))
                name = name.removeprefix("global.").removeprefix("anthropic.")
                if "claude-" not in name or "instant" in name:
                    continue
            row = litellm_row(entry)
            if all(row["rates"][:2]) and "/" not in name and ":" not in name:
                rows.setdefault(name, row)
    return rows


def pi_rates(cost: Entry) -> list[float]:
    """In Pi's catalogue, a cache rate of zero means that the cache has no rate of its own."""
    read, write = (cost.get(name) or cost["input"] for name in ("cacheRead", "cacheWrite"))
    return [float(rate) for rate in (cost["input"], cost["output"], read, write, write)]


def pi_table(provider: str, apis: dict[str, Table]) -> Table:
    rows: Table = {}
    for model in (model for api in apis.values() for model in api.values()):
        cost, name = model["cost"], model["id"].lower()
        # Elsewhere a price of zero stands for a subscription.
        is_free = provider == "opencode" and not cost["input"]
        if model.get("type", "chat") == "chat" and (cost["output"] or is_free) and "/" not in name:
            long = [[step["inputTokensAbove"], pi_rates(step)] for step in cost.get("tiers", [])]
            name = name.replace(".", "-") if name.startswith("claude-") else name
            rows[name] = {"rates": pi_rates(cost)} | ({"long": sorted(long)} if long else {})
    return rows


def combine(litellm: Table, pi: list[Table]) -> Table:
    rows = dict(litellm)
    for new, old in SAME_PRICE.items():
        for name, row in litellm.items():
            if name == old or name.endswith(f".{old}"):
                rows.setdefault(name.removesuffix(old) + new, row)
    for table in pi:
        rows |= {name: row for name, row in table.items() if DATE.sub("", name) not in rows}
    for name, row in rows.items():
        rows[name] = row | {
            key: it for key, it in FACTORS.get(DATE.sub("", name), {}).items() if key not in row
        }
        if "claude" in name:
            # An hour's write is twice the input rate on every Claude model; not every entry says so.
            for rates in [row["rates"], *(step[1] for step in row.get("long", []))]:
                rates[4] = max(rates[4], 2 * rates[0])
    # The program takes a date off an id that it does not find.
    return {
        name: row
        for name, row in sorted(rows.items())
        if not DATE.search(name) or rows.get(DATE.sub("", name)) != row
    }


def fetch_litellm(folder: Path) -> tuple[str, Table]:
    download = ["download", "--quiet", "--no-deps", "--only-binary=:all:", "--dest", str(folder), "litellm"]
    subprocess.run([sys.executable, "-m", "pip", *download], check=True)
    path = next(folder.glob("*.whl"))
    with zipfile.ZipFile(path) as wheel:
        source = json.loads(wheel.read("litellm/model_prices_and_context_window_backup.json"))
    return path.name.split("-")[1], litellm_table(source)


def fetch_pi(folder: Path) -> tuple[str, list[Table]]:
    pack = ["npm", "pack", "--silent", "--ignore-scripts", "@earendil-works/pi-ai@latest"]
    name = subprocess.run(pack, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()
    tables = []
    with tarfile.open(folder / name) as package:
        for provider in PI_MAKERS + PI_SELLERS:
            file = package.extractfile(f"package/dist/providers/data/{provider}.json")
            tables.append(pi_table(provider, json.load(file)) if file else {})
    return name.removesuffix(".tgz").rsplit("-", 1)[1], tables


def print_list(title: str, items: list[str]) -> None:
    if items:
        print(f"\n{title}:\n", *(f"- {item}" for item in items), sep="\n")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        litellm_version, litellm = fetch_litellm(Path(folder))
        pi_version, pi = fetch_pi(Path(folder))
    path = USAGE / "prices.json"
    old, rows = json.loads(path.read_text())["models"], combine(litellm, pi)
    source = f"litellm {litellm_version} and pi-ai {pi_version}"
    print(f"{len(rows)} models from {source}.")
    print_list("New", [name for name in rows if name not in old])
    print_list("Changed", [name for name in rows if old.get(name, rows[name]) != rows[name]])
    print_list("No longer listed, and kept for old sessions", [name for name in old if name not in rows])
    disputed = [
        f"{name}: {litellm[name]['rates'][:2]}, but Pi has {row['rates'][:2]}"
        for table in pi[: len(PI_MAKERS)]
        for name, row in table.items()
        if litellm.get(name, row)["rates"][:2] != row["rates"][:2]
    ]
    print_list("The sources disagree on input and output, and LiteLLM's rates were taken", disputed)
    rows = dict(sorted((old | rows).items()))
    # The date names the table, so it moves only with the prices.
    if rows != old:
        today = datetime.datetime.now(datetime.UTC).date()
        lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(row)}" for name, row in rows.items())
        header = f'"date": "{today}", "source": "{source}; see prices.LICENSE"'
        path.write_text(f'{{{header}, "models": {{\n{lines}\n}}}}\n')


if __name__ == "__main__":
    main()
