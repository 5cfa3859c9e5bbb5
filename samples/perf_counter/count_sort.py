# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
"""Count what sorting costs."""

import perf_counter

numbers = [n * 7919 % 10007 for n in range(10000)]
with perf_counter.count("instructions:u, page-faults") as c:
    numbers.sort()
print(c["instructions:u"], "instructions, through", c.backend)
