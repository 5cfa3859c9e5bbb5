#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""Usage: names.py LISTS LIBRARY

Has LIBRARY parse each name of a core's event in LISTS, as on a CPU of that list. Prints
lines of the form

    LIST: ok | FAULT
"""

import csv
import ctypes
import os
import pathlib
import re
import struct
import sys

from compare import RAW, code_of, read_list

IDS = [f"{vendor}-{family}-{model:X}-{stepping}"
       for vendor, families in {"GenuineIntel": (6, 18), "AuthenticAMD": (23, 25, 26)}.items()
       for family in families for model in range(256) for stepping in "0F"]
ANY_THREAD = 1 << 21


def encode(library, name):
    """The config and, if perf_events has a PMU for it here, the second register."""
    event, attr = ctypes.c_void_p(), ctypes.create_string_buffer(256)
    if library.perf_counter_parse(name.encode(), ctypes.byref(event), None) != 1:
        return None, None
    config = struct.unpack_from("Q", ctypes.string_at(event, 16), 8)[0]
    described = library.perf_counter_event_attr(event, 0, attr, None) > 0
    return config, struct.unpack_from("Q", attr, 56)[0] if described else None


def check(library, directory):
    units = read_list(directory)
    for events in (units["cpu"] or units["cpu_core"]).values():
        for event in events:
            if "EventCode" not in event:
                continue
            wanted = RAW | code_of(event) | int(event.get("AnyThread", "0")) * ANY_THREAD
            second = int(event.get("MSRValue", "0"), 0) if "MSRIndex" in event else 0
            got = encode(library, event["EventName"])
            if got not in ((wanted, second), (wanted, None)):
                yield f"{event['EventName']} is {got}, not {wanted, second}"


def main():
    lists, unclaimed = pathlib.Path(sys.argv[1]), IDS
    for pattern, _, name, _ in list(csv.reader((lists / "mapfile.csv").open()))[1:]:
        regex = re.compile(pattern.replace("[:xdigit:]", "0-9A-F") + "(-.)?")
        ids = [cpu for cpu in unclaimed if regex.fullmatch(cpu)]
        unclaimed = [cpu for cpu in unclaimed if cpu not in ids]
        # The library reads one list in each process.
        if not os.fork():
            os.environ["PERF_CPUID"] = ids[0]
            for fault in list(check(ctypes.CDLL(sys.argv[2]), lists / name)) or ["ok"]:
                print(f"{name}: {fault}")
            sys.exit()
        if os.wait()[1]:
            sys.exit(f"{name}: the check failed")


main()
