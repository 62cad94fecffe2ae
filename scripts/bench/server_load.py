"""Ten agents write on ten branches while a server is killed. Everything runs on loopback, in a temporary folder.

It fails if an acknowledged write is lost or doubled, or if the watcher misses or repeats one.

    python scripts/bench/server_load.py [--replicated] [--seconds 60] [--no-kill]
    python scripts/bench/server_load.py [--replicated] --workspaces 1000
    python scripts/bench/server_load.py [--replicated] --follow
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, nullcontext, suppress
from functools import partial
from itertools import cycle
from pathlib import Path

import httpx2
from prometheus_client.parser import text_string_to_metric_families
from websockets.exceptions import WebSocketException

from sidecar.disk.home import Home
from sidecar.service import remote_setup
from sidecar.sharing import background, remote

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from tests.server.services import Server, cluster, eventually
from tests.support import download_model

AGENTS = 10
WORKSPACE = "arena"


def write(servers, token, branch, deadline):
    """Each acknowledged write's title, node and latency. A call that gets no answer is repeated on the next server."""
    done, choices = [], cycle(servers)
    server = next(choices)
    while (began := time.monotonic()) < deadline:
        title = f"{branch} step {len(done)}"
        while True:
            try:
                reply = server.call(token, "add_node", WORKSPACE, node_type="action", title=title, branch=branch)
                break
            except httpx2.TransportError:
                assert time.monotonic() < began + 50, "no server came back while a repeat still counted as a retry"
                server = next(choices)
                time.sleep(0.05)
        assert "node" in reply, reply
        done.append((title, reply["node"], time.monotonic() - began))
    return done


def watch(servers, token, frames, stop):
    for server in cycle(servers):
        since = frames[-1]["cursor"] if frames else "0"
        with suppress(OSError, WebSocketException), server.events(token, f"since={since}", WORKSPACE) as events:
            while not stop.is_set():
                with suppress(TimeoutError):
                    frames.append(json.loads(events.recv(timeout=0.2)))
        if stop.wait(0.1):
            return


def stored(server, token):
    records, page = [], {"cursor": "", "more": True}
    while page["more"]:
        page = server.request("GET", "/api/records", token, WORKSPACE, params={"after": page["cursor"]}).json()
        records += page["records"]
    return records


def arena(servers, seconds, kill=True):
    """The first server is killed half way through, and started again."""
    tokens = [servers[0].token() for _ in range(AGENTS + 1)]
    frames, stop, began = [], threading.Event(), time.monotonic()
    with ThreadPoolExecutor(AGENTS + 1) as pool:
        pool.submit(watch, servers, tokens[-1], frames, stop)
        try:
            agents = [
                pool.submit(write, servers[:: 1 if n % 2 else -1], tokens[n], f"agent-{n}", began + seconds)
                for n in range(AGENTS)
            ]
            if kill:
                time.sleep(seconds / 2)
                servers[0].kill()
                servers[0].start()
            acknowledged = [one for agent in agents for one in agent.result()]
            elapsed = time.monotonic() - began
            eventually(lambda: len(frames) >= len(acknowledged))
        finally:
            stop.set()
    expected = Counter((title, node["change_id"], node["id"]) for title, node, _ in acknowledged)
    assert len({handle for _, _, handle in expected}) == len(acknowledged), "a handle was given twice"
    for found in (frames, *(stored(server, tokens[-1]) for server in servers)):
        assert Counter((one["title"], one["change_id"], one["id"]) for one in found) == expected, "lost or doubled"
    assert [frame["seq"] for frame in frames] == sorted({frame["seq"] for frame in frames}), "frames out of order"
    latencies = statistics.quantiles([latency * 1000 for _, _, latency in acknowledged], n=100)
    return {
        "acknowledged": len(acknowledged),
        "writes_per_second": round(len(acknowledged) / elapsed, 1),
        "p50_ms": round(latencies[49]),
        "p95_ms": round(latencies[94]),
    }


def footprint(server, token):
    """Resident memory and open files, which the server reports on Linux only."""
    families = text_string_to_metric_families(server.request("GET", "/metrics", token).text)
    values = {sample.name: sample.value for family in families for sample in family.samples}
    return {
        "memory_mb": round(values.get("process_resident_memory_bytes", 0) / 2**20),
        "open_files": round(values.get("process_open_fds", 0)),
    }


def crowd(server, workspaces):
    """Write to and search each of many workspaces, then read them all at once."""
    token = server.token()
    report = {"at_start": footprint(server, token)}
    for number in range(1, workspaces + 1):
        name = f"project-{number}"
        assert server.call(token, "add_decision", workspace=name, decision=f"Cache sessions for {name}")["added"]
        assert server.call(token, "search_decisions", name, query="sessions")["results"]
        if number in (workspaces // 4, workspaces // 2, workspaces):
            report[f"after_{number}"] = footprint(server, token)
    assert server.call(token, "list_decisions", workspace="*")["total"] == workspaces
    assert server.call(token, "search_decisions", workspace="*", query="sessions")["results"]
    return report | {"after_reading_all": footprint(server, token)}


def delivery(server, writes=20):
    """From the start of a write on the server until a process that follows it, as an editor does, can read it."""
    token, home, latencies = server.token(), Home(), []
    remote_setup.login(home, server.url, token)
    project = remote.table_of(home, WORKSPACE)
    remote_setup.init(project, server.url)
    background.follow(home, WORKSPACE)
    for number in range(writes + 1):
        began = time.monotonic()
        added = server.call(token, "add_decision", WORKSPACE, decision=f"Rule {number}", force=True)["decision"]
        eventually(partial(lambda key: project.snapshot().by_key(key), added["change_id"]))
        latencies.append((time.monotonic() - began) * 1000)
    warm = latencies[1:]  # the first waits for the follower to start
    return {"median_ms": round(statistics.median(warm)), "slowest_ms": round(max(warm))}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--replicated", action="store_true", help="two replicas, on PostgreSQL and SeaweedFS")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--no-kill", action="store_true", help="measure without the outage")
    parser.add_argument("--workspaces", type=int, help="measure memory with this many, instead")
    parser.add_argument("--follow", action="store_true", help="measure delivery to a teammate, instead")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ["DECIDE_HOME"] = str(folder / "client")
        env = stack.enter_context(cluster() if options.replicated else nullcontext({})) | {
            "HF_HUB_CACHE": download_model()
        }
        names = ("first", "second") if options.replicated and not options.workspaces else ("only",)
        servers = [stack.enter_context(Server(folder / name, env=env)) for name in names]
        if options.workspaces:
            print(json.dumps(crowd(servers[0], options.workspaces)))
        elif options.follow:
            print(json.dumps(delivery(servers[0])))
        else:
            print(json.dumps(arena(servers, options.seconds, kill=not options.no_kill)))


if __name__ == "__main__":
    main()
