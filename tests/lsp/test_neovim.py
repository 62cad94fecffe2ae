import os
import re
import subprocess
from pathlib import Path

from tests.support import program

HERE = Path(__file__).parent


def test_neovim_with_the_set_up_from_the_manual(shop, tmp_path):
    manual = (HERE.parents[1] / "docs/editor.md").read_text(encoding="utf-8")
    init = tmp_path / "init.lua"
    init.write_text(re.search(r"```lua\n(.*?)```", manual, re.DOTALL)[1])
    folders = {f"XDG_{kind}_HOME": str(tmp_path / "nvim") for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    command = [program("nvim"), "--headless", "-n", "-i", "NONE", "-u", init, "-l", HERE / "neovim_scenario.lua"]
    done = subprocess.run(command, cwd=shop.root, env=os.environ | folders, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
