/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_PERF_COUNTER_RDPMC_H
#define _X86_PERF_COUNTER_RDPMC_H

#include <linux/types.h>

void x86_perf_counter_expose(bool on);

#endif /* _X86_PERF_COUNTER_RDPMC_H */
