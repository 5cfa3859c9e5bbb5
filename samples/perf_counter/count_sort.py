# SPDX-License-Identifier: GPL-2.0
"""Count what sorting costs."""

import perf_counter

numbers = [n * 7919 % 10007 for n in range(10000)]
with perf_counter.count("instructions:u, page-faults") as c:
    numbers.sort()
print(c["instructions:u"], "instructions, through", c.backend)
