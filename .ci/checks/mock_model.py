"""A model server on loopback that plays a script to a real agent and keeps the true bill.

It speaks just enough of Anthropic's, OpenAI's and Google's streaming APIs.
"""

import json
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Event = dict[str, Any]
Call = tuple[str, Any]


@dataclass
class Turn:
    number: int
    call: Call | None
    model: str

    @property
    def tokens(self) -> tuple[int, int, int]:
        """Uncached input, output and cached input: different for every request."""
        return 100 + self.number, 40 + 3 * self.number, 1000 * self.number


def anthropic(turn: Turn) -> list[Event]:
    fresh, output, cached = turn.tokens
    usage = {"input_tokens": fresh, "output_tokens": 1, "cache_read_input_tokens": cached}
    message = {"id": f"msg_{turn.number}", "type": "message", "role": "assistant", "model": turn.model}
    blocks: list[tuple[Event, Event]] = [
        ({"type": "text", "text": ""}, {"type": "text_delta", "text": "On it."})
    ]
    if turn.call:
        use = {"type": "tool_use", "id": f"toolu_{turn.number}", "name": turn.call[0], "input": {}}
        blocks.append((use, {"type": "input_json_delta", "partial_json": json.dumps(turn.call[1])}))
    events: list[Event] = [{"type": "message_start", "message": {**message, "content": [], "usage": usage}}]
    for index, (block, delta) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events.append({"type": "content_block_delta", "index": index, "delta": delta})
        events.append({"type": "content_block_stop", "index": index})
    stop = {"stop_reason": "tool_use" if turn.call else "end_turn"}
    events.append({"type": "message_delta", "delta": stop, "usage": {"output_tokens": output}})
    return [*events, {"type": "message_stop"}]


def openai(turn: Turn) -> list[Event]:
    fresh, output, cached = turn.tokens
    item: Event = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": "On it."}],
    }
    if turn.call:
        name, arguments = turn.call
        item = {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
        item["call_id"] = f"call_{turn.number}"
    usage = {
        "input_tokens": fresh + cached,
        "input_tokens_details": {"cached_tokens": cached},
        "output_tokens": output,
        "output_tokens_details": {"reasoning_tokens": 10},
        "total_tokens": fresh + cached + output,
    }
    response = {"id": f"resp_{turn.number}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {**response, "usage": usage}},
    ]


def google(turn: Turn) -> list[Event]:
    fresh, output, cached = turn.tokens
    part: Event = (
        {"functionCall": {"name": turn.call[0], "args": turn.call[1]}} if turn.call else {"text": "On it."}
    )
    usage = {
        "promptTokenCount": fresh + cached,
        "cachedContentTokenCount": cached,
        "candidatesTokenCount": output - 10,
        "thoughtsTokenCount": 10,
        "totalTokenCount": fresh + cached + output,
    }
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": usage}]


@dataclass
class Model:
    """Makes the calls in `script`, one a request, and then only talks."""

    url: str = ""
    script: list[Call | None] = field(default_factory=list)
    bill: Counter[str] = field(default_factory=Counter)

    def answer(self, path: str, request: Event) -> list[Event]:
        turn = Turn(0, None, request.get("model", ""))
        # Agents also ask for titles and the like, with no tools, and record none of that.
        if request.get("tools"):
            self.bill["calls"] += 1
            turn = Turn(self.bill["calls"], self.script.pop(0) if self.script else None, turn.model)
            self.bill.update(dict(zip(("input", "output", "cache_read"), turn.tokens, strict=True)))
        return (anthropic if "/messages" in path else openai if "/responses" in path else google)(turn)


@contextmanager
def serving(given: Model | None = None) -> Iterator[Model]:
    model = given or Model()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in model.answer(self.path, request):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        model.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield model
        server.shutdown()
