"""`git decide serve` under 64 clients for a minute: errors, and whether its memory grows."""

import asyncio
import json
import subprocess
import time
from collections import Counter
from urllib.parse import urlsplit

from fake_jev import serving
from harness import Machine, figure, scratch

CLIENTS = 64
SECONDS = 60
WARM_UP = 15


def message(number: int) -> bytes:
    candidates = [{"id": word, "description": f"{word} the upload"} for word in ("retry", "drop", "pause")]
    question = {"id": "next", "type": "choice", "text": "What next?", "candidates": candidates}
    body = json.dumps({"state": {"text": f"Upload {number} timed out. " * 20}, "questions": [question]})
    head = f"POST /v1/decide?trace=true HTTP/1.1\r\nhost: localhost\r\ncontent-length: {len(body)}"
    return f"{head}\r\n\r\n{body}".encode()


async def client(port: int, until: float, replies: Counter[bool]) -> None:
    """Reconnects after every 100 requests, so that a leak for each connection would show too."""
    while time.monotonic() < until:
        try:
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            for _ in range(100):
                writer.write(message(replies.total()))
                head = await asyncio.wait_for(reader.readuntil(b"\r\n\r\n"), 30)
                body = await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
                replies[head.startswith(b"HTTP/1.1 200") and b'"outcome":"abstain"' in body] += 1
            writer.close()
        except (OSError, EOFError):
            replies[False] += 1


def resident_mb(pid: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024


async def load(port: int, pid: int) -> None:
    replies: Counter[bool] = Counter()
    clients = asyncio.gather(*(client(port, time.monotonic() + SECONDS, replies) for _ in range(CLIENTS)))
    await asyncio.sleep(WARM_UP)
    warm = resident_mb(pid)
    await asyncio.sleep(SECONDS - WARM_UP)
    end = resident_mb(pid)
    await clients
    figure(f"serve, errors in {replies.total()} requests from {CLIENTS} clients", replies[False], 0)
    figure(f"serve, memory growth from {warm:.1f} MB at {WARM_UP} s to {SECONDS} s", end - warm, 2, " MB")


if __name__ == "__main__":
    with scratch() as folder, serving(Machine(folder)) as (url, pid):
        asyncio.run(load(urlsplit(url).port or 80, pid))
