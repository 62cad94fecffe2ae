"""How many characters an agent's replies take, measured through a real `decide-mcp` process.

python scripts/measure_replies.py DATA

DATA is as for evaluate_search.py. Each query is searched for with the default arguments. Its words are also sent to the
pre-edit check, as a comment that cites the first 10 results.
"""

import asyncio
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from evaluate_search import connect


async def measure(data: Path, folder: Path) -> None:
    lines = [json.loads(line) for line in (data / "queries.jsonl").read_text(encoding="utf-8").splitlines()]
    sizes: dict[str, list[int]] = {"search_decisions": [], "pre_edit_decision_check": []}
    for name in sorted({line["repo"] for line in lines}):
        root = folder / name.replace("/", "+")
        shutil.copytree(data / "adr" / root.name, root)
        async with connect(root, os.environ | {"DECIDE_HOME": str(folder / "home")}) as client:
            for query in (line["query"] for line in lines if line["repo"] == name):
                wide = await client.call_tool("search_decisions", {"query": query, "limit": 10})
                cited = "".join(f"# See {found.get('path')}\n" for found in json.loads(wide.content[0].text)["results"])
                edit = {"file": "src/app.py", "content": f"{cited}# {query}\n"}
                for tool, arguments in zip(sizes, ({"query": query}, edit), strict=True):
                    sizes[tool].append(len((await client.call_tool(tool, arguments)).content[0].text))
            listed = (await client.list_tools()).model_dump_json(by_alias=True, exclude_none=True)
    for tool, found in sizes.items():
        print(f"{tool:24} {len(found)} replies: median {median(found):,.0f}, largest {max(found):,}")
    print(f"{'tools/list':24} {len(listed):,}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(measure(Path(sys.argv[1]), Path(temporary)))
