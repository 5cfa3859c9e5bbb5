# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
"""setuptools' back end, taken from Debian's wheels if they are there, so as to need no index."""

from importlib import import_module
from pathlib import Path

WHEELS = Path("/usr/share/python-wheels")


def _requirement(name: str, version: str) -> str:
    wheel = next(WHEELS.glob(f"{name}-*.whl"), None)
    return f"{name} @ {wheel.as_uri()}" if wheel else name + version


def get_requires_for_build_wheel(config_settings: object = None) -> "list[str]":
    # A later wheel needs packaging.
    return [_requirement("setuptools", ">=61"), _requirement("wheel", "")] + [
        f"packaging @ {wheel.as_uri()}" for wheel in WHEELS.glob("packaging-*.whl")]


get_requires_for_build_sdist = get_requires_for_build_editable = get_requires_for_build_wheel


def __getattr__(hook: str) -> object:
    if hook.startswith("_"):
        raise AttributeError(hook)
    return getattr(import_module("setuptools.build_meta"), hook)
