# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
"""libperf_counter's functions and structures, as ctypes needs them."""

import ctypes
import os
from ctypes import POINTER, c_char, c_char_p, c_int, c_uint, c_uint32, c_uint64, c_void_p

MAX_MEMBERS = 32

THREADS = 1 << 0
CHILDREN = 1 << 1
ONLY = {"perf_counter": 1 << 2, "perf_events": 1 << 3}

NARROWED = 1 << 2
MODELLED = 1 << 3


class Failure(ctypes.Structure):
    _fields_ = [("code", c_int), ("message", c_char * 508)]


class Event(ctypes.Structure):
    _fields_ = [("hw", c_uint64 * 16), ("flags", c_uint32), ("name", c_char * 252)]


class Values(ctypes.Structure):
    _fields_ = [
        ("nr", c_uint64),
        ("time_enabled", c_uint64),
        ("time_running", c_uint64),
        ("count", c_uint64 * MAX_MEMBERS),
    ]


# PyDLL keeps the interpreter's lock, so no other thread's turn falls into a read.
_library = ctypes.PyDLL(os.path.join(os.path.dirname(__file__), "libperf_counter.so.1"))


def _bind(name: str, result: "type | None", *arguments: type) -> "ctypes._NamedFuncPointer":
    function = _library["perf_counter_" + name]
    function.restype = result
    function.argtypes = arguments
    return function


backend = _bind("backend", c_int, POINTER(Failure))
backend_name = _bind("backend_name", c_char_p, c_int)
group_backend = _bind("group_backend", c_int, c_void_p)
group_check = _bind("group_check", c_int, c_void_p)
group_close = _bind("group_close", None, c_void_p)
group_event = _bind("group_event", POINTER(Event), c_void_p, c_uint)
group_open_cgroup = _bind(
    "group_open_cgroup", c_void_p, c_char_p, c_char_p, c_uint, POINTER(Failure)
)
group_open_with = _bind("group_open_with", c_void_p, c_char_p, c_uint, POINTER(Failure))
group_read = _bind("group_read", c_int, c_void_p, POINTER(Values))
group_size = _bind("group_size", c_uint, c_void_p)
mark_begin = _bind("mark_begin", None, c_char_p)
mark_end = _bind("mark_end", None, c_char_p)
strerror = _bind("strerror", c_char_p, c_int)
values_scale = _bind("values_scale", c_int, POINTER(Values))
values_subtract = _bind("values_subtract", None, POINTER(Values), POINTER(Values))
version = _bind("version", c_char_p)
