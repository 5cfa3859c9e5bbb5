# SPDX-License-Identifier: GPL-2.0
from pathlib import Path
from typing import Callable


def test_changing(benchmark: Callable[..., object]) -> None:
    benchmark(sum, [1.0] * int(Path("laps").read_text()))


def test_steady(benchmark: Callable[..., object]) -> None:
    benchmark(sorted, range(200))
