"""Decision Sidecar: record a decision once, and it reaches the editor, the agent and CI."""

import os

__version__ = "0.2.0"

# Libraries read these when they load, so they are set before any of them can.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # a pool of threads slows our small matrix products
os.environ.setdefault("LANCEDB_LOG", "error")
os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")  # a missing git is reported when it is needed
