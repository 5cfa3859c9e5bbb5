// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Take a signal after each million instructions, three times, and then no more. */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <perf_counter/perf_counter.h>

static _Atomic int signals, last;

static void on_overflow(int signal, siginfo_t *info, void *context)
{
	(void)signal;
	(void)context;
	signals++;
	last = info->si_code == POLL_HUP;
}

int main(void)
{
	const struct sigaction action = { .sa_sigaction = on_overflow, .sa_flags = SA_SIGINFO };
	struct perf_counter_event event = {
		.hw.config = PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_HARDWARE,
						 PERF_COUNTER_HW_INSTRUCTIONS),
		.hw.irq_period = 1000000,
		.hw.disabled = 1,
		.hw.exclude_kernel = 1,
		.hw.signal_self = 1,
	};
	struct perf_counter_error error;
	int fd = perf_counter_event_open(&event, 0, -1, -1, &error);
	__u64 count;

	if (fd < 0)
		errx(1, "%s", error.message);
	if (sigaction(SIGPROF, &action, NULL) || fcntl(fd, F_SETOWN, getpid()) ||
	    fcntl(fd, F_SETSIG, SIGPROF) || fcntl(fd, F_SETFL, O_ASYNC) ||
	    ioctl(fd, PERF_COUNTER_IOC_REFRESH, 3))
		err(1, "cannot arm the counter");

	for (int i = 0; i < 10000000; i++)
		asm volatile("");

	if (read(fd, &count, sizeof(count)) != sizeof(count))
		err(1, "cannot read the counter");
	printf("%d signals; %s at %llu instructions\n", signals, last ? "stopped" : "still on",
	       count);
	return 0;
}
