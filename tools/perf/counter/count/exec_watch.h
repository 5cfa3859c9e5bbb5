/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf_events ends the counting of a thread that gains privilege by exec, and
 * does not say so. This notices it, in a command and all that it starts.
 */
#ifndef STAT_EXEC_WATCH_H
#define STAT_EXEC_WATCH_H

#include <poll.h>
#include <stdbool.h>
#include <sys/types.h>

/* Zeroed, it watches nothing. */
struct exec_watch {
	struct exec_ring	*rings;
	size_t			nr_rings;
	long			unfinished;	/* execs that began and were not seen to end */
	bool			lost;
};

/* Before @command execs. */
void exec_watch_start(struct exec_watch *watch, pid_t command, bool inherit);

/* Fill in @watch->nr_rings entries. */
void exec_watch_fds(const struct exec_watch *watch, struct pollfd *fds);
void exec_watch_drain(struct exec_watch *watch);

/* Whether an exec ended the counting. */
bool exec_watch_finish(struct exec_watch *watch);

#endif /* STAT_EXEC_WATCH_H */
