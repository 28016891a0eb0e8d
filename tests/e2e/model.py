"""A stand-in for a model's API, on loopback: it asks for a fixed list of tool calls, then stops."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from typing import Any

Json = dict[str, Any]
FAREWELL = "Finished."


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: Json


def anthropic_messages(call: ToolCall | None, turn: str) -> list[Json]:
    block: Json = {"type": "text", "text": ""}
    delta: Json = {"type": "text_delta", "text": FAREWELL}
    if call:
        block = {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": turn, "type": "message", "role": "assistant", "content": [], "usage": usage}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"model": "scripted"}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def openai_responses(call: ToolCall | None, turn: str) -> list[Json]:
    text = [{"type": "output_text", "text": FAREWELL}]
    item: Json = {"type": "message", "role": "assistant", "content": text}
    if call:
        arguments = json.dumps(call.arguments)
        item = {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments}
    return [
        {"type": "response.created", "response": {"id": turn}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {"id": turn}},
    ]


def openai_chat(call: ToolCall | None, turn: str) -> list[Json]:
    def chunk(delta: Json, finish: str | None) -> Json:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return {"id": turn, "object": "chat.completion.chunk", "created": 0, "choices": [choice]}

    if not call:
        return [chunk({"role": "assistant", "content": FAREWELL}, None), chunk({}, "stop")]
    function = {"name": call.name, "arguments": json.dumps(call.arguments)}
    calls = [{"index": 0, "id": call.id, "type": "function", "function": function}]
    return [chunk({"role": "assistant", "tool_calls": calls}, None), chunk({}, "tool_calls")]


def gemini_content(call: ToolCall | None, _turn: str) -> list[Json]:
    part: Json = {"text": FAREWELL}
    if call:
        part = {"functionCall": {"name": call.name, "args": call.arguments}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


APIS: dict[str, Callable[[ToolCall | None, str], list[Json]]] = {
    "/messages": anthropic_messages,
    "/responses": openai_responses,
    "/chat/completions": openai_chat,
    ":streamGenerateContent": gemini_content,
}


@contextmanager
def serve(next_call: Callable[[str], ToolCall | None]) -> Iterator[str]:
    """Yields the server's URL. `next_call` is given the text of each request that offers tools."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            route = self.path.partition("?")[0]
            api = next((api for ending, api in APIS.items() if route.endswith(ending)), None)
            if api is None:
                self.send_error(404)
                return
            # Harnesses also ask for titles and summaries, and offer no tools then.
            call = next_call(request) if json.loads(request).get("tools") else None
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in api(call, f"turn_{len(request)}"):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            if api is openai_chat:
                self.wfile.write(b"data: [DONE]\n\n")

        def log_message(self, format: str, *args: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
