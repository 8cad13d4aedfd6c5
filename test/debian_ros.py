"""Debian's own ROS 1 libraries, as references. They run only under the system's Python."""

import json
import subprocess

import pytest

_ABSENT = 77
_PRELUDE = """
import json, sys
try:
    import {modules}
except ImportError:
    sys.exit({absent})
given = json.load(sys.stdin)
"""


def run_with(modules, program, given):
    """What a program prints as JSON. It finds `modules` imported, and `given` as here."""
    source = _PRELUDE.format(modules=", ".join(modules), absent=_ABSENT) + program
    packages = " ".join(f"python3-{name.split('.')[0].replace('_', '-')}" for name in modules)
    try:
        run = subprocess.run(
            ["/usr/bin/python3", "-I", "-c", source],
            input=json.dumps(given),
            capture_output=True,
            text=True,
            env={"PATH": "/usr/bin:/bin"},
        )
    except FileNotFoundError:
        pytest.skip("there is no /usr/bin/python3")
    if run.returncode == _ABSENT:
        pytest.skip(f"needs `apt-get install {packages}`")
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)
