#!/usr/bin/env python3
"""Rewrites the built-in price table from the `litellm` package on PyPI.

Usage: scripts/refresh_prices.py [VERSION]
"""

import datetime
import json
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

USAGE = Path(__file__).resolve().parent.parent / "src/usage"
SOURCE = "litellm/model_prices_and_context_window_backup.json"

# Those who make the models, best source first. Resellers' prices are left out.
MAKERS = ["anthropic", "openai", "gemini", "vertex_ai-language-models", "xai", "deepseek", "mistral"]
MAKERS += ["vertex_ai", "moonshot", "zai", "minimax", "dashscope"]
# They list Claude by region, and still list the models that Anthropic's own API has retired.
CLAUDE_HOSTS = ["bedrock_converse", "bedrock", "vertex_ai-anthropic_models"]
# Fast mode's factor, where the source has none.
FAST = {"claude-opus-4-6": 6, "claude-opus-4-7": 6, "claude-opus-4-8": 2}
DATE = re.compile(r"-20\d{6}$|-20\d\d-\d\d-\d\d$")

Entry = dict[str, Any]


def rates(entry: Entry, suffix: str = "") -> list[float]:
    """Input, output, cache read, five-minute write and one-hour write, for a million tokens."""

    def rate(field: str, fallback: float = 0) -> float:
        found = entry.get(field + suffix) or entry.get(field)
        return float(f"{found * 1e6:.6g}") if found else fallback

    fresh = rate("input_cost_per_token")
    write = rate("cache_creation_input_token_cost", fresh)
    hour = max(write, rate("cache_creation_input_token_cost_above_1hr"))
    return [fresh, rate("output_cost_per_token"), rate("cache_read_input_token_cost", fresh), write, hour]


def tariff(name: str, entry: Entry) -> Entry:
    row: Entry = {"rates": rates(entry)}
    for field in entry:
        if tier := re.fullmatch(r"input_cost_per_token(_above_(\d+)k_tokens)", field):
            row["long"] = [int(tier[2]) * 1000, rates(entry, tier[1])]
    if "claude" in name:
        # An hour's write is twice the input rate on every Claude model; not every entry says so.
        for each in [row["rates"], *row.get("long", [])[1:]]:
            each[4] = max(each[4], 2 * each[0])
    special = entry.get("provider_specific_entry", {})
    priority = entry.get("input_cost_per_token_priority", 0) / entry["input_cost_per_token"]
    if fast := special.get("fast") or FAST.get(DATE.sub("", name)) or round(priority, 3):
        row["fast"] = fast
    if "us" in special:
        row["us_only"] = special["us"]
    return row


def table(source: dict[str, Entry]) -> dict[str, Entry]:
    rows: dict[str, Entry] = {}
    for provider in MAKERS + CLAUDE_HOSTS:
        for full_name, entry in source.items():
            priced = entry.get("input_cost_per_token") and entry.get("output_cost_per_token")
            talks = entry.get("mode") in ("chat", "responses")
            if entry.get("litellm_provider") != provider or not priced or not talks:
                continue
            name = full_name.lower().removeprefix(provider.split("-")[0] + "/")
            if provider in CLAUDE_HOSTS:
                name = DATE.sub("", re.sub(r"(-v\d+(:\d+)?)?(@.*)?$", "", name))
                name = name.removeprefix("global.").removeprefix("anthropic.")
                if "claude-" not in name or "instant" in name:
                    continue
            if "/" not in name and ":" not in name:
                rows.setdefault(name, tariff(name, entry))
    # The program takes a date off an id that it does not find.
    return {
        name: row
        for name, row in sorted(rows.items())
        if not DATE.search(name) or rows.get(DATE.sub("", name)) != row
    }


def main() -> None:
    wanted = f"litellm=={sys.argv[1]}" if len(sys.argv) > 1 else "litellm"
    with tempfile.TemporaryDirectory() as folder:
        download = ["download", "--quiet", "--no-deps", "--only-binary=:all:", "--dest", folder, wanted]
        subprocess.run([sys.executable, "-m", "pip", *download], check=True)
        path = next(Path(folder).glob("*.whl"))
        version = path.name.split("-")[1]
        with zipfile.ZipFile(path) as wheel:
            rows = table(json.loads(wheel.read(SOURCE)))
            licence = wheel.read(f"litellm-{version}.dist-info/licenses/LICENSE").decode()
    today = datetime.datetime.now(datetime.UTC).date()
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(row)}" for name, row in rows.items())
    header = f'"date": "{today}", "source": "litellm {version}; see prices.LICENSE"'
    (USAGE / "prices.json").write_text(f'{{{header}, "models": {{\n{lines}\n}}}}\n')
    (USAGE / "prices.LICENSE").write_text(licence[licence.index("MIT License") :])
    print(f"{len(rows)} models from litellm {version}")


if __name__ == "__main__":
    main()
