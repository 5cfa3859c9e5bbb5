#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: compare.py LISTS ENCODE

Compares the back end, which the program ENCODE runs, with the vendors' event lists in
LISTS, which is Linux's tools/perf/pmu-events/arch/x86. Prints lines of the form

    CHECK: LIST CPU KIND-OF-CORE: ok | FAULT
"""

import collections
import csv
import json
import pathlib
import re
import subprocess
import sys

RAW = 1 << 63
EVENT = 0xF000000FF

# The lists do not say it of these: one is a template, and Zen's takes a pair of counters.
SECOND_REGISTER = r"OFFCORE_RESPONSE$|fp_ret_sse_avx_ops\."

# perf_events, which Intel also writes, gives these fewer counters than their list does.
STRICTER = (r"panther-cove (EXE_RETIRED|IDQ|UOPS_DECODED|UOPS_DISPATCHED)\.|"
            r"panther-cove MEM_INST_RETIRED\.ANY|arctic-wolf SERIALIZATION\.")

Answer = collections.namedtuple("Answer", "code general refusal")


def cache(number, operation, miss):
    return 0x10000 | number << 8 | operation << 4 | miss


LOADS, STORES = r"ALL_LOADS$|L1D_CACHE\.LD", r"ALL_STORES$|L1D_CACHE\.ST"
WALK = r"\.(WALK_COMPLETED|MISS_CAUSES_A_WALK)"

# For each generic event, its config and what a vendor may call the event that we count.
GENERIC = {
    "cycles": (0, r"CPU_CLK_UNHALTED\.(THREAD|CORE)_P|ls_not_halted_cyc"),
    "instructions": (1, r"INST_RETIRED\.ANY_P|ex_ret_instr"),
    "cache-references": (2, r"LONGEST_LAT_CACHE\.REF|L2_RQSTS\.SELF\.DEMAND\.MESI|l2_request_g1"
                            r"|L2_REQUESTS\.REF"),
    "cache-misses": (3, r"LONGEST_LAT_CACHE\.MISS|L2_RQSTS\.SELF\.DEMAND\.I_|ic_dc_miss_in_l2"
                        r"|L2_REQUESTS\.MISS"),
    "branches": (4, r"BR_INST_RETIRED\.(ALL_BRANCHES|ANY)|ex_ret_brn$"),
    "branch-misses": (5, r"BR_MISP_RETIRED\.ALL_BRANCHES|\.MISPRED$|ex_ret_brn_misp"),
    "bus-cycles": (6, r"CPU_CLK_\w*UNHALTED\.(REF|BUS)"),
    "ref-cycles": (7, r"CPU_CLK_UNHALTED\.REF|p0_freq_cyc"),
    "stalled-cycles-frontend": (8, r"UOPS_ISSUED\.STALL_CYCLES|queue_empty|dq_empty"),
    "stalled-cycles-backend": (9, r"UOPS_DISPATCHED\.THREAD|back_pressure"),
    "L1-dcache-loads": (cache(0, 0, 0), LOADS + "|ls_dc_accesses"),
    "L1-dcache-load-misses": (cache(0, 0, 1), r"L1D\.REPLACEMENT|RETIRED\.L1_MISS"
                                              r"|ALL_DEMAND_DATA_RD|from_dc_misses|g1\.rd_blk_l"),
    "L1-dcache-stores": (cache(0, 1, 0), STORES),
    "L1-dcache-store-misses": (cache(0, 1, 1), r"L1D\.ALL_M_REPLACEMENT"),
    "L1-dcache-prefetches": (cache(0, 2, 0), r"ls_hw_pf_dc_fill"),
    "L1-dcache-prefetch-misses": (cache(0, 2, 1), r"HW_PRE_REQ\.DL1_MISS"),
    "L1-icache-loads": (cache(1, 0, 0), r"ICACHE\.ACCESSES|ic_fw32$"),
    "L1-icache-load-misses": (cache(1, 0, 1), r"ICACHE\.MISSES|IFTAG_MISS|ALL_CODE_RD|fw32_miss"),
    "LLC-loads": (cache(2, 0, 0), r"RETIRED\.L2_MISS|L2_LD\.SELF\.DEMAND\.MESI"),
    "LLC-load-misses": (cache(2, 0, 1), r"RETIRED\.(L3_MISS|LLC_MISS|DRAM_HIT|LOCAL_DRAM)"
                                        r"|L3_MISS_RETIRED\.|L2_LD\.SELF\.DEMAND\.I_"),
    "LLC-stores": (cache(2, 1, 0), r"\.RFO_MISS|L2_ST\.SELF\.MESI"),
    "LLC-store-misses": (cache(2, 1, 1), r"L2_ST\.SELF\.I_"),
    "dTLB-loads": (cache(3, 0, 0), LOADS + r"|ls_l1_d_tlb_miss\.all$"),
    "dTLB-load-misses": (cache(3, 0, 1), "DTLB_LOAD_MISSES" + WALK +
                         r"|DTLB_MISS_L|l2_dtlb_misses|d_tlb_miss\.(all_l2_miss|l2_miss_all)"),
    "dTLB-stores": (cache(3, 1, 0), STORES),
    "dTLB-store-misses": (cache(3, 1, 1), "DTLB_STORE_MISSES" + WALK + "|DTLB_MISS_ST"),
    "iTLB-loads": (cache(4, 0, 0), r"ITLB_MISSES\.STLB_HIT|INST_RETIRED\.ANY_P|miss_l2_\w*hit"),
    "iTLB-load-misses": (cache(4, 0, 1), "ITLB_MISSES" + WALK +
                         r"|ITLB\.(MISS|FILLS)|bp_l1_tlb_miss_l2_\w*miss"),
    "branch-loads": (cache(5, 0, 0), r"BR_INST_RETIRED\.(ALL_BRANCHES|ANY)|ex_ret_brn$"),
    "branch-load-misses": (cache(5, 0, 1), r"BR_MISP_RETIRED\.ALL_B|\.MISPRED$|ex_ret_brn_misp"),
}


def code_of(event):
    def field(name):
        return int(event.get(name, "0").split(",")[0], 0)

    number, umask = field("EventCode"), field("UMask")
    return (number & 0xFF | (umask & 0xFF) << 8 | field("EdgeDetect") << 18 |
            field("Invert") << 23 | field("CounterMask") << 24 | number >> 8 << 32 |
            umask >> 8 << 40)


def is_part(part, code):
    """Does @code ask for the same event as @part, with more bits set?"""
    return not part & ~code and not (part ^ code) & EVENT


def counters_of(events):
    """Those that any of @events may use. AMD's lists name none, since all will do."""
    return sum({1 << int(number) for event in events
                for number in event.get("Counter", "0,1,2,3,4,5").split(",")})


def read_list(directory):
    """For each kind of core, its events that general counters take, by code."""
    units = collections.defaultdict(lambda: collections.defaultdict(list))
    for path in sorted(directory.glob("*.json")):
        if re.search("uncore|metric", path.name):
            continue
        for event in json.loads(path.read_bytes()):
            unit = event.get("Unit", "cpu")
            is_fixed = re.match("Fixed|3[2-9]", event.get("Counter", ""))
            if "EventName" in event and unit.startswith("cpu") and not is_fixed:
                units[unit][code_of(event)].append(event)
    return units


def cpus_of(pattern, name):
    """The arguments of ENCODE for each CPU that a row of the map stands for."""
    family = pattern.split("-")[1]
    if name.startswith("amdzen"):
        return [["amd", family, name.removeprefix("amdzen")]]
    return [["intel", family, str(model)] for model in range(256)
            if any(re.fullmatch(pattern, f"GenuineIntel-{family}-{model:X}{stepping}")
                   for stepping in ("", "-0", "-F"))]


def ask(cpu, configs):
    lines = subprocess.run([sys.argv[2], *cpu], input="\n".join(map(str, configs)), text=True,
                           stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return lines[0], [Answer(int(code), int(general), refusal)
                      for code, general, refusal in map(str.split, lines[1:])]


def check_known(cpu, listed):
    if ask(cpu, [])[0] == "unknown":
        yield "we do not know this CPU"


def check_counters(cpu, listed):
    """An event gets the counters of its list, or is refused if it needs a second register."""
    every = counters_of(event for events in listed.values() for event in events)
    core, answers = ask(cpu, [RAW | code for code in listed])
    for (code, events), ours in zip(listed.items(), answers):
        name, wanted, given = events[0]["EventName"], counters_of(events), ours.general & every
        if any("MSRIndex" in event for event in events) or re.match(SECOND_REGISTER, name):
            if ours.refusal != "second-register":
                yield f"{name} ({code:#x}) needs a second register"
        elif ours.refusal != "-":
            yield f"{name} ({code:#x}) is refused"
        elif given & ~wanted or (given != wanted and not re.match(STRICTER, f"{core} {name}")):
            yield f"{name} ({code:#x}) gets counters {given:#x}, not {wanted:#x}"


def check_generic(cpu, listed):
    """A generic event has the code of one whose name says the same, if the list has either."""
    answers = ask(cpu, [config for config, _ in GENERIC.values()])[1]
    for (name, (_, pattern)), ours in zip(GENERIC.items(), answers):
        if ours.refusal != "-" or not ours.general:
            continue
        fitting = [code for code, events in listed.items()
                   if any(re.search(pattern, event["EventName"]) for event in events)]
        if ours.code in listed:
            if ours.code not in fitting:
                yield f"{name} is {listed[ours.code][0]['EventName']}"
        elif fitting and not any(is_part(code, ours.code) for code in fitting):
            yield f"{name} is {ours.code:#x}, and the list has {fitting[0]:#x}"


def main():
    lists = pathlib.Path(sys.argv[1])
    checks = {"known": check_known, "counters": check_counters, "generic": check_generic}
    with open(lists / "mapfile.csv") as rows:
        for pattern, _, name, _ in list(csv.reader(rows))[1:]:
            units = read_list(lists / name)
            for cpu in cpus_of(pattern, name):
                if ask(cpu, [])[0] == "unusable":
                    continue
                for unit, listed in units.items():
                    kind = [str(int(unit != "cpu_core"))] if len(units) > 1 else []
                    for title, check in checks.items():
                        for fault in list(check(cpu + kind, listed)) or ["ok"]:
                            print(f"{title}: {name} {' '.join(cpu)} {unit}: {fault}")


if __name__ == "__main__":
    main()
