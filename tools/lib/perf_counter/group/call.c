// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <stddef.h>
#include <time.h>
#include <unistd.h>
#include <sys/param.h>

#include "group/call.h"
#include "internal.h"

#define MAX_PAUSES	1000

static int read_leader(int fd, unsigned int nr, struct perf_counter_values *values)
{
	static const struct timespec pause = { .tv_nsec = 1000000 };
	ssize_t wanted = offsetof(struct perf_counter_values, count) + nr * sizeof(__u64), size;
	unsigned int pauses = 0;

	/* perf_events refuses while it takes apart the copy of a thread that exits. */
	while ((size = read(fd, values, wanted)) < 0 && errno == ECHILD && pauses++ < MAX_PAUSES)
		nanosleep(&pause, NULL);
	if (size <= 0)
		return size ? -errno : -ENOSPC;
	/* The program may have closed it, and opened something else. */
	return size == wanted && values->nr == nr ? 0 : -EBADF;
}

/* The parts are enabled together, and run by turns. */
static __attribute__((__noinline__)) int add_others(const int *leaders,
						    struct perf_counter_values *values)
{
	struct perf_counter_values other;

	for (unsigned int part = 1; part < MAX_PARTS && leaders[part] >= 0; part++) {
		int result = read_leader(leaders[part], values->nr, &other);

		if (result)
			return result;
		for (unsigned int i = 0; i < other.nr; i++)
			values->count[i] += other.count[i];
		/* The moment between two reads is no wait for a turn. */
		values->time_enabled = MIN(values->time_enabled, other.time_enabled);
		values->time_running = MIN(values->time_running + other.time_running,
					   values->time_enabled);
	}
	return 0;
}

int libpc_read_leaders(const int *leaders, unsigned int nr, struct perf_counter_values *values)
{
	int saved = errno, result = read_leader(leaders[0], nr, values);

	if (!result && leaders[1] >= 0)
		result = add_others(leaders, values);
	errno = saved;
	return result;
}
