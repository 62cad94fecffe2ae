"""Stand-ins for Gemini and the model hub, on loopback, to be reached through the real clients."""

import json
import threading
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "a-good-key"


class Gemini:
    """Embeds a text as a bag of its words. Put (status, body) pairs in `script` to have them answered first."""

    def __init__(self):
        self.requests = []
        self.script = []

    @property
    def texts(self):
        return [one["content"]["parts"][0]["text"] for _, batch in self.requests for one in batch]

    def answer(self, path, headers, body):
        batch = json.loads(body)["requests"]
        self.requests.append((path, batch))
        if self.script:
            return self.script.pop(0)
        if headers["x-goog-api-key"] != KEY:
            return error(400, f"API key {headers['x-goog-api-key']} not valid")
        if len(batch) > 100:
            return error(400, "at most 100 requests can be in one batch")
        return 200, json.dumps({"embeddings": [{"values": _bag(one)} for one in batch]})


def error(code, message):
    return code, json.dumps({"error": {"code": code, "message": message, "status": "FAILED"}})


def _bag(request):
    values = [0.0] * request["outputDimensionality"]
    for word in request["content"]["parts"][0]["text"].rpartition(": ")[2].lower().split():
        values[zlib.crc32(word.strip(".").encode()) % len(values)] += 3
    return values


@contextmanager
def serving(answer):
    """Yields the address of a server that replies with `answer(path, headers, body)`."""

    class Handler(BaseHTTPRequestHandler):
        def reply(self):
            status, text = answer(self.path, self.headers, self.rfile.read(int(self.headers["content-length"] or 0)))
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else text.encode())

        do_POST = do_GET = do_HEAD = reply

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *arguments: None  # a client that timed out has gone
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
