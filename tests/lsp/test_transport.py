"""What the server writes reaches the editor whole."""

import json
import os
import select
import signal
import subprocess


def test_a_long_reply_outlasts_an_interrupted_write(repo):
    """A signal cuts short a write to a full pipe, and PYTHONUNBUFFERED leaves nothing to send the rest."""
    name = "x" * 1_000_000
    request = json.dumps({"jsonrpc": "2.0", "id": name, "method": "initialize", "params": {"capabilities": {}}})
    variables = os.environ | {"PYTHONUNBUFFERED": "1"}
    pipe = subprocess.PIPE
    with subprocess.Popen(["decide-lsp"], cwd=repo.root, env=variables, stdin=pipe, stdout=pipe) as server:
        server.stdin.write(f"Content-Length: {len(request)}\r\n\r\n{request}".encode())
        server.stdin.flush()
        select.select([server.stdout], [], [])
        server.send_signal(signal.SIGSTOP)
        os.waitpid(server.pid, os.WUNTRACED)
        server.send_signal(signal.SIGCONT)
        reply = server.communicate()[0]
    assert json.loads(reply.partition(b"\r\n\r\n")[2])["id"] == name
