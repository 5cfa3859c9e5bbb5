// SPDX-License-Identifier: GPL-2.0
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

/* The two are enabled together, and run by turns. */
static __attribute__((__noinline__)) int add_second(int fd, struct perf_counter_values *values)
{
	struct perf_counter_values second;
	int result = read_leader(fd, values->nr, &second);

	if (result)
		return result;
	for (unsigned int i = 0; i < second.nr; i++)
		values->count[i] += second.count[i];
	/* The moment between the two reads is no wait for a turn. */
	values->time_enabled = MIN(values->time_enabled, second.time_enabled);
	values->time_running = MIN(values->time_running + second.time_running,
				   values->time_enabled);
	return 0;
}

int libpc_read_leaders(int fd, int second_fd, unsigned int nr, struct perf_counter_values *values)
{
	int saved = errno, result = read_leader(fd, nr, values);

	if (!result && second_fd >= 0)
		result = add_second(second_fd, values);
	errno = saved;
	return result;
}
