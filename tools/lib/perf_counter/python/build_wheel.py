# SPDX-License-Identifier: GPL-2.0
"""What pip calls to build the module.

The library's Makefile does the work, and the wheel holds its own copy of the library.
With no build tool to fetch, this works on a machine that has no package index.
"""

from __future__ import annotations

import base64
import hashlib
import subprocess
import sysconfig
import tempfile
import zipfile
from pathlib import Path

LIBRARY = Path(__file__).resolve().parent.parent


def _install(prefix: Path) -> str:
    """Returns the version."""
    subprocess.run(
        ["make", "-s", "-C", LIBRARY, f"O={prefix}/obj", f"PREFIX={prefix}", "DESTDIR=", "install"],
        check=True,
    )
    return (prefix / "lib/libperf_counter.so").resolve().name.partition(".so.")[2]


def _record(path: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{path},sha256={digest},{len(content)}\n"


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    with tempfile.TemporaryDirectory() as prefix:
        version = _install(Path(prefix))
        files = {
            f"perf_counter/{path.name}": path.read_bytes()
            for path in sorted(Path(prefix, "lib/python/perf_counter").iterdir())
        }

    tag = "py3-none-" + sysconfig.get_platform().replace("-", "_")
    info = f"perf_counter-{version}.dist-info"
    files[f"{info}/METADATA"] = (
        f"Metadata-Version: 2.1\nName: perf_counter\nVersion: {version}\n"
        "Summary: Count hardware and software events on any Linux\n"
        "License: GPL-2.0\nRequires-Python: >=3.8\n"
    ).encode()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    records = "".join(_record(path, content) for path, content in files.items())
    files[f"{info}/RECORD"] = f"{records}{info}/RECORD,,\n".encode()

    name = f"perf_counter-{version}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w", zipfile.ZIP_DEFLATED) as wheel:
        for path, content in files.items():
            wheel.writestr(path, content)
    return name
