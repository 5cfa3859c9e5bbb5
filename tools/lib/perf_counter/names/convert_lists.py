#!/usr/bin/python3
# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
"""Usage: convert_lists.py FROM TO

Writes the vendors' event lists in FROM, which is Linux's tools/perf/pmu-events/arch/x86, into
the directory TO, in the form that vendor.c reads:

    cpus    on each line, a pattern for the id of a CPU and the name of its list
    NAME    on each line, an event's name, PMU, terms, scale and description, between tabs
"""

import csv
import json
import sys
from pathlib import Path
from typing import Dict, Iterator, List

Event = Dict[str, str]

# What sysfs calls the fields of a code.
TERMS = {
    "UMask": "umask", "CounterMask": "cmask", "EdgeDetect": "edge", "Invert": "inv",
    "AnyThread": "any", "Equal": "eq", "PortMask": "ch_mask", "FCMask": "fc_mask",
    "RdWrMask": "rdwrmask", "EnAllCores": "enallcores", "EnAllSlices": "enallslices",
    "SliceId": "sliceid", "ThreadMask": "threadmask",
}
SECOND_REGISTERS = {0x3F6: "ldlat", 0x3F7: "frontend"}

# What sysfs calls the units whose name is not simply that of the list.
PMUS = {
    "CBO": "uncore_cbox", "SBO": "uncore_sbox", "QPI LL": "uncore_qpi", "UPI LL": "uncore_upi",
    "iMPH-U": "uncore_arb", "L3PMC": "amd_l3", "DFPMC": "amd_df", "UMCPMC": "amd_umc",
}

# The lists give what a fixed counter counts a code that selects nothing. Most of those
# events have a twin for the general counters, whose name ends in _p. These have none.
FIXED = {
    "inst_retired.any": "event=0xc0",
    "cpu_clk_unhalted.core": "event=0x3c",
    "cpu_clk_unhalted.thread": "event=0x3c",
    "cpu_clk_unhalted.thread_any": "event=0x3c,any=1",
    "cpu_clk_unhalted.ref": "ref-cycles",
    "cpu_clk_unhalted.ref_tsc": "ref-cycles",
}


def number(event: Event, field: str) -> int:
    """Where a field offers a choice, the first."""
    text = event.get(field, "0").split(",")[0].strip().lower()
    return int(text, 16 if text.startswith("0x") else 10)


def pmu_of(event: Event) -> str:
    unit = event.get("Unit", "cpu")
    return unit if unit.startswith("cpu") else PMUS.get(unit, "uncore_" + unit.lower())


def terms_of(event: Event) -> str:
    terms = [f"event={number(event, 'EventCode') | number(event, 'ExtSel') << 8:#x}"]
    terms += [f"{term}={number(event, field):#x}" for field, term in TERMS.items()
              if number(event, field)]
    if number(event, "MSRIndex"):
        register = SECOND_REGISTERS.get(number(event, "MSRIndex"), "offcore_rsp")
        terms.append(f"{register}={number(event, 'MSRValue'):#x}")
    if "=" in event.get("Filter", ""):
        terms.append(event["Filter"])
    return ",".join(terms)


def read_events(directory: Path) -> Iterator[Event]:
    for path in sorted(directory.glob("*.json")):
        if "metric" not in path.name:
            yield from (event for event in json.loads(path.read_bytes()) if "EventName" in event)


def convert(directory: Path) -> List[str]:
    events = {(event["EventName"].lower(), pmu_of(event)): event
              for event in read_events(directory)}
    lines = []
    for (name, pmu), event in sorted(events.items()):
        terms = terms_of(event)
        if "Fixed" in event.get("Counter", "") or "EventCode" not in event:
            terms = FIXED.get(name) or terms_of(events.get((name + "_p", pmu), event))
        description = " ".join(event.get("BriefDescription", "").split())
        lines.append("\t".join([name, pmu, terms, event.get("ScaleUnit", ""), description]) + "\n")
    return lines


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    source, target = Path(sys.argv[1]), Path(sys.argv[2])
    rows = list(csv.reader((source / "mapfile.csv").read_text().splitlines()))[1:]

    target.mkdir(parents=True, exist_ok=True)
    for name in {row[2] for row in rows}:
        (target / name).write_text("".join(convert(source / name)), encoding="utf-8")
    # A pattern that names no stepping holds for all.
    (target / "cpus").write_text("".join(f"^({row[0]})(-[0-9A-F]+)?$ {row[2]}\n" for row in rows))


main()
