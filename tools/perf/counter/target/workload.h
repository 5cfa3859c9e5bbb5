/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The span of a measurement: the life of a command or, with none, until the
 * target is gone or the user interrupts.
 *
 *	workload_prepare(&workload, argv + optind);
 *	target_resolve(&target, workload.pid);
 *	... open the counters, and enable them unless target_is_command() ...
 *	workload_start(&workload);
 *	while (workload_wait(&workload, &target, fds, nr_fds, timeout_ms))
 *		...
 *	return workload_finish(&workload);
 */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

struct target;

struct workload {
	char		**argv;
	pid_t		pid;		/* 0 if there is no command */
	int		channel;	/* to the child, until it execs */
	uint64_t	seen_alive;	/* when the threads of -p and -t last were */
	bool		exited;
	int		status;		/* as from wait(), once it has exited */
	struct rusage	usage;		/* likewise */
};

/*
 * Fork a child that waits to exec @argv; argv[0] may be NULL for no command.
 * The child ends without a trace if the tool dies first. From here on SIGINT,
 * SIGTERM and SIGHUP are seen only by workload_wait(), SIGPIPE and SIGXFSZ are
 * ignored, and the limit on descriptors is at its highest; the command gets
 * all of these as the tool got them.
 */
void workload_prepare(struct workload *workload, char **argv);

/* Let it exec. If it cannot, say why and exit with 126 or 127, as a shell does. */
void workload_start(struct workload *workload);

/*
 * poll() on @fds for up to @timeout_ms, or without limit if that is negative.
 * May return early. False once the measurement is over. A command is sent any
 * signal that it did not also get from the terminal, and is then waited for.
 */
bool workload_wait(struct workload *workload, const struct target *target,
		   struct pollfd *fds, size_t nr_fds, int timeout_ms);

/* One of the times in @usage. */
uint64_t timeval_ns(const struct timeval *time);

/* Whether the user has asked the tool to stop. */
bool workload_interrupted(void);

/*
 * Send SIGTERM to a command that still runs, and reap it. Return its exit
 * status, 128 + its fatal signal, or 0 if there was no command.
 */
int workload_finish(struct workload *workload);

#endif /* WORKLOAD_H */
