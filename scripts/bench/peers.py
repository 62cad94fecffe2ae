"""Installing and starting the peers and the floor. Each gets its own environment and home, with telemetry off."""

import os
import subprocess
import sys
import venv
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
RELEASE = "2b8875a"
PACKAGES = {
    "mem0": ["mem0ai==2.2.1", "fastembed", "mcp>=2.4,<3"],
    "memory-service": ["mcp-memory-service[sqlite]==12.4.*", "tokenizers<1"],
    "mneme": ["mneme-hq==0.10.*"],
    "ast-grep": ["ast-grep-cli==0.51.*"],
}
QUIET = {
    "MEM0_TELEMETRY": "False",
    "MCP_MDNS_ENABLED": "false",
    "ORT_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    "HF_HUB_OFFLINE": "1",
}


@dataclass
class Server:
    """An MCP server on stdio, and how to add to it and search it."""

    command: list[str]
    variables: dict[str, str]
    cwd: Path
    add: str = "add"
    search: str = "search"


def programs(work: Path, name: str) -> Path:
    folder = work / "peers" / name
    if not (folder / "installed").exists():
        if name == "memory-service":  # it loads a SQLite extension, which Debian's Python allows
            subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", folder], check=True)
        else:
            venv.create(folder, symlinks=True)
        pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "-qq"]
        subprocess.run([*pip, *PACKAGES[name]], check=True)
        (folder / "installed").touch()
    return folder / "bin"


def variables(home: Path, **more: str) -> dict[str, str]:
    home.mkdir(parents=True, exist_ok=True)
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return {**inherited, **QUIET, "HOME": str(home), **more}


def model_folder(graph: str) -> Path:
    from huggingface_hub import snapshot_download

    return Path(snapshot_download("Xenova/all-MiniLM-L6-v2", allow_patterns=["*.json", graph]))


def link_model(folder: Path) -> None:
    source = model_folder("onnx/model.onnx")
    folder.mkdir(parents=True, exist_ok=True)
    for file in (*source.glob("*.json"), source / "onnx/model.onnx"):
        if not (folder / file.name).exists():
            (folder / file.name).symlink_to(file.resolve())


def mem0(work: Path, home: Path) -> Server:
    cache = work / "peers/fastembed"
    model = cache / "models--Qdrant--all-MiniLM-L6-v2-onnx"
    link_model(model / "snapshots" / ("0" * 40))
    (model / "refs").mkdir(exist_ok=True)
    (model / "refs/main").write_text("0" * 40)
    command = [str(programs(work, "mem0") / "python"), str(HERE / "servers/mem0_wrapper.py")]
    return Server(command, variables(home, FASTEMBED_CACHE_PATH=str(cache)), home)


def memory_service(work: Path, home: Path) -> Server:
    link_model(home / ".cache/mcp_memory/onnx_models/all-MiniLM-L6-v2/onnx")
    settings = {
        "MCP_MEMORY_USE_ONNX": "1",
        "MCP_MEMORY_ONNX_ALLOW_DOWNLOAD": "0",
        "MCP_QUALITY_SYSTEM_ENABLED": "false",
        "MCP_SEMANTIC_DEDUP_ENABLED": "false",
    }
    command = [str(programs(work, "memory-service") / "memory"), "server"]
    return Server(command, variables(home, **settings), home, add="memory_store", search="memory_search")


def release(work: Path) -> Path:
    """The source of our last release, which an add must be no slower than."""
    if not (folder := work / "peers/release").exists():
        subprocess.run(["git", "clone", "-q", "--no-checkout", HERE.parents[1], folder], check=True)
        subprocess.run(["git", "-C", folder, "checkout", "-q", "--detach", RELEASE], check=True)
    return folder


def floor(home: Path, count: int) -> Server:
    model = model_folder("onnx/model_quantized.onnx")
    return Server([sys.executable, str(HERE / "servers/floor.py"), str(model), str(count)], variables(home), home)


if __name__ == "__main__":
    for peer in PACKAGES:
        programs(Path(sys.argv[1]), peer)
