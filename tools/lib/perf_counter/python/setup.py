# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
"""Has the library's Makefile put a copy of the library into the wheel and the sdist."""
# mypy: disable-error-code="import, misc"

import subprocess
import sysconfig
import tempfile
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py
from setuptools.command.install import install
from setuptools.command.sdist import sdist

HERE = Path(__file__).resolve().parent
SONAME = "libperf_counter.so.1"
# An sdist has the library's part of Linux's tree in this directory.
SOURCES = "linux"
LIBRARY = HERE / SOURCES / "tools/lib/perf_counter" if (HERE / SOURCES).is_dir() else HERE.parent


def make(*arguments: str) -> str:
    return subprocess.check_output(["make", "-s", "-C", LIBRARY, *arguments], text=True)


class BuildWithLibrary(build_py):
    def run(self) -> None:
        super().run()
        package = HERE if self.editable_mode else self.build_lib
        with tempfile.TemporaryDirectory() as objects:
            make(f"O={objects}", "all")
            self.copy_file(Path(objects, SONAME), Path(package, "perf_counter", SONAME))


class SdistWithLibrary(sdist):
    def make_release_tree(self, base_dir: str, files: "list[str]") -> None:
        super().make_release_tree(base_dir, files)
        make(f"DESTDIR={Path(base_dir, SOURCES).resolve()}", "sources")


class InstallOnAnyPython(install):
    # Debian's setuptools asks for these, which only Debian's Python defines.
    install_layout = prefix_option = None


setup(
    version=make("version").strip(),
    license="LGPL-2.1-only OR BSD-2-Clause",
    cmdclass={
        "build_py": BuildWithLibrary,
        "install": InstallOnAnyPython,
        "sdist": SdistWithLibrary,
    },
    # The wheel is for one platform, but for any Python, since it loads the library by ctypes.
    options={"bdist_wheel": {"plat_name": sysconfig.get_platform()}},
)
