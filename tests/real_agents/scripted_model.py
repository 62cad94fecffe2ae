"""A model that follows a script, in the wire formats of Anthropic, OpenAI and Google.

Run as `python scripted_model.py JOB`, in a network namespace of its own. It serves the job's `script` on loopback while
the job's `command` runs, and writes each request that it answered from the script to the job's `log`.

An entry of the script is a tool call, `{"name", "input"}` with an optional `namespace`, or None to end the turn.
An input that is a string goes to a free-form tool, as patches do.
"""

import fcntl
import json
import re
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

PORT = 8431
URL = f"http://127.0.0.1:{PORT}"


def anthropic(call, key):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{key}", "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["input"])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(call, key):
    if not call:
        content = [{"type": "output_text", "text": "Done.", "annotations": []}]
        item = {"type": "message", "role": "assistant", "content": content}
    elif isinstance(call["input"], str):
        item = {"type": "custom_tool_call", "call_id": f"call_{key}", **call}
    else:
        names = {field: value for field, value in call.items() if field != "input"}
        item = {"type": "function_call", "call_id": f"call_{key}", "arguments": json.dumps(call["input"]), **names}
    item |= {"id": f"item_{key}", "status": "completed"}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    response = {"id": f"resp_{key}", "object": "response", "created_at": 0, "model": "m", "output": []}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.added", "output_index": 0, "item": item},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {
            "type": "response.completed",
            "response": response | {"status": "completed", "output": [item], "usage": usage},
        },
    ]


def google(call, key):
    part = {"functionCall": {"name": call["name"], "args": call["input"]}} if call else {"text": "Done."}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


FORMATS = {"/messages": anthropic, "/responses": openai, ":streamGenerateContent": google}


def filled_in(call, request):
    """A value written `{"found": PATTERN}` becomes the text that matches in the request, such as a random file name."""
    if not call or isinstance(call["input"], str):
        return call
    patterns = {
        name: value["found"] for name, value in call["input"].items() if isinstance(value, dict) and "found" in value
    }
    found = {name: re.search(pattern, json.dumps(request))[0] for name, pattern in patterns.items()}
    return call | {"input": call["input"] | found}


def serve(script, requests):
    keys = count()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            path = self.path.partition("?")[0]
            stream = next((stream for ending, stream in FORMATS.items() if path.endswith(ending)), None)
            if not stream:
                self.send_error(404)
                return
            call = None
            if request.get("tools"):  # the others are asides, such as for a title
                requests.append(request)
                call = filled_in(next(script, None), request)
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in stream(call, next(keys)):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

        def log_message(self, *arguments):
            pass

    threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", PORT), Handler).serve_forever, daemon=True).start()


def raise_loopback():
    set_flags, up = 0x8914, 1  # SIOCSIFFLAGS, IFF_UP
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_flags, struct.pack("16sH22x", b"lo", up))


if __name__ == "__main__":
    job, requests = json.loads(Path(sys.argv[1]).read_text()), []
    raise_loopback()
    serve(iter(job["script"]), requests)
    done = subprocess.run(job["command"], stdin=subprocess.DEVNULL, timeout=240)
    Path(job["log"]).write_text(json.dumps(requests))
    sys.exit(done.returncode)
