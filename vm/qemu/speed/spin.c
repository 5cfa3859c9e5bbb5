// SPDX-License-Identifier: GPL-2.0
/*
 * PAUSE, with a thread for each CPU. What a spinning CPU waits for is often a
 * CPU whose thread the host has preempted, so a long spin gives up the core.
 */
#include "qemu/osdep.h"
#include "qemu/timer.h"
#include "cpu.h"
#include "speed.h"

/* In ticks of the host's clock, of which a microsecond has a few thousand */
#define SAME_SPIN	5000	/* at most, from one PAUSE to the next */
#define LONG_SPIN	50000

#define NAP_MICROSECONDS	20

void helper_spin(void)
{
	static __thread int64_t first, latest;
	int64_t now = cpu_get_host_ticks();

	if (now - latest > SAME_SPIN) {
		first = now;
	} else if (now - first > LONG_SPIN) {
		g_usleep(NAP_MICROSECONDS);
		now = cpu_get_host_ticks();
		first = now;
	}
	latest = now;
}
