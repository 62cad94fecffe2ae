"""The floor: a bare MCP server. It embeds a text, then does one matrix product, or one LanceDB commit with fsync."""

import os
import sys
import tempfile
from functools import cache

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import onnxruntime
from mcp.server import MCPServer
from tokenizers import Tokenizer

folder, count = sys.argv[1], int(sys.argv[2])
tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
tokenizer.padding = None
encoder = tokenizer.compile()
session = onnxruntime.InferenceSession(f"{folder}/onnx/model_quantized.onnx")
matrix = np.random.default_rng(0).random((count, 384), dtype=np.float32)
server = MCPServer("floor")


def embedded(text: str) -> np.ndarray:
    ids = np.array([encoder.encode(text).ids], dtype=np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    return session.run(None, inputs)[0][0].mean(axis=0)


@cache
def table():
    import lancedb
    import pyarrow as pa

    schema = pa.schema([("text", pa.string()), ("data", pa.binary())])
    database = lancedb.connect(tempfile.mkdtemp(dir="."))
    return database.create_table("log", schema=schema, storage_options={"local_fsync": "true"})


@server.tool()
def search(query: str) -> str:
    return str(np.argpartition(-(matrix @ embedded(query)), 5)[:5].tolist())


@server.tool()
def add(content: str) -> str:
    return str(table().add([{"text": content, "data": embedded(content).tobytes()}]).version)


server.run()
