// SPDX-License-Identifier: GPL-2.0
/*
 * Linux's own share of some operations, which neither side can avoid. Each is measured
 * with no counter open, by other means that take the same way through the kernel.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/timerfd.h>

#include "bench.h"

#define TIMER_NS	20000
#define TIMER_TURNS	200000	/* outlast it on any CPU */

static int null_fd;
static bool was_refused;

static void take_trap(int sig __attribute__((__unused__)))
{
	was_refused = ioctl(null_fd, PERF_COUNTER_IOC_REFRESH, 1) && errno == ENOTTY;
}

static bool trap(void)
{
	asm volatile("int3" : : : "memory");
	return was_refused;
}

/* A way into the kernel, a signal, an ioctl that does nothing, and the return. */
struct cost share_of_signal(void)
{
	null_fd = open("/dev/null", O_RDONLY);
	must(null_fd);
	signal(SIGTRAP, take_trap);
	return CHEAPEST(nr_runs, trap());
}

/* The interrupt of a timer that nobody waits for, and that is not set again. */
struct cost share_of_timer(void)
{
	const struct itimerspec soon = { .it_value.tv_nsec = TIMER_NS };
	struct meter with = meter_for(nr_runs), without = meter_for(nr_runs);
	int fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
	__u64 expiries;

	while (with.runs_left) {
		meter_add(&without, TIMED(spin(TIMER_TURNS)));
		must(timerfd_settime(fd, 0, &soon, NULL));
		meter_add(&with, TIMED(spin(TIMER_TURNS)));
		must(read(fd, &expiries, sizeof(expiries)));
	}
	return cost_plus(meter_result(&with), -1, meter_result(&without));
}

/* What a fork spends on leaving a mapping out. */
struct cost share_of_forked_ring(void)
{
	struct cost without = cost_of_fork();

	must(madvise(shared_memory(PAGE_BYTES), PAGE_BYTES, MADV_DONTFORK));
	return cost_plus(cost_of_fork(), -1, without);
}
