import subprocess
import sys


def test_a_module_that_the_hook_defers_still_works_when_it_is_needed():
    script = (
        "from sidecar.hooks.main import load_libraries; load_libraries()\n"
        "import msgspec, subprocess, sys, textwrap, typing_extensions\n"
        "from urllib.parse import urlsplit\n"
        "print('dedent' in vars(textwrap), textwrap.dedent('  a'), urlsplit('http://[::1]/').hostname)\n"
        "print(msgspec.json.schema(int), subprocess.getoutput('echo b'))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["False a ::1", "{'type': 'integer'} b"]
