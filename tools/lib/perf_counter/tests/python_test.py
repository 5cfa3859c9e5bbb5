#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The Python module, in a guest with a PMU. It prints TAP."""

import errno
import os
import re
import sys
import threading
import traceback

sys.dont_write_bytecode = True
sys.path.insert(0, os.environ["OUT"] + "/lib/python")

import perf_counter  # noqa: E402

EVENT = "instructions:u"


def spin(turns):
    for _ in range(turns):
        pass


def refusal(*arguments, **options):
    try:
        with perf_counter.count(*arguments, **options):
            pass
    except perf_counter.Error as error:
        return error
    raise AssertionError("it was not refused")


def test_own_cost_is_taken_off():
    for backend in "perf_counter", "perf_events":
        with perf_counter.count(EVENT, backend=backend) as empty:
            pass
        assert empty.backend == backend and list(empty) == [EVENT]
        # The two reads through ctypes cost some three thousand.
        assert empty[EVENT] < 400, empty


def test_threads_are_included():
    counts = []
    for threads in False, True:
        thread = threading.Thread(target=spin, args=(50000,))
        with perf_counter.count(EVENT, threads=threads) as c:
            thread.start()
            thread.join()
        counts.append(c[EVENT])
    with perf_counter.count(EVENT) as alone:
        spin(50000)
    assert counts[0] < alone[EVENT] / 4 and 0.9 < counts[1] / alone[EVENT] < 1.3, (counts, alone)


def test_refusals_leave_nothing():
    descriptors = os.listdir("/proc/self/fd")
    error = refusal("instrucions")
    assert error.errno == errno.ENOENT
    assert str(error).startswith("no event is called 'instrucions'; the nearest is 'instructions'")
    assert refusal("cs:q", backend="perf_events").errno == errno.EOPNOTSUPP
    try:
        with perf_counter.count("cycles:u") as c:
            raise KeyboardInterrupt
    except KeyboardInterrupt:
        pass
    with c, perf_counter.mark("nobody watches"):
        pass
    assert c.modelled == {"cycles:u"}
    assert os.listdir("/proc/self/fd") == descriptors


def main():
    tests = {
        "python." + name[5:]: test
        for name, test in globals().items()
        if name.startswith("test_") and re.search(os.environ.get("T", ""), "python." + name[5:])
    }
    print(f"1..{len(tests)}")
    for number, (name, test) in enumerate(tests.items(), 1):
        try:
            test()
        except Exception:
            print(re.sub("(?m)^", "# ", traceback.format_exc().rstrip()), end="\nnot ")
        print(f"ok {number} {name}")


main()
