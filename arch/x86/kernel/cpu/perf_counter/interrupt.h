/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_PERF_COUNTER_INTERRUPT_H
#define _X86_PERF_COUNTER_INTERRUPT_H

#include <linux/types.h>

void x86_perf_counter_route(bool nmi);

#endif /* _X86_PERF_COUNTER_INTERRUPT_H */
