// SPDX-License-Identifier: GPL-2.0
/* What a process inherits, besides its arguments, environment and descriptors. */
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runner.h"

static void describe_signals(struct process_state *state)
{
	struct sigaction action;
	sigset_t blocked;

	sigprocmask(SIG_SETMASK, NULL, &blocked);
	for (int sig = 1; sig < NSIG; sig++) {
		if (!sigaction(sig, NULL, &action) && action.sa_handler == SIG_IGN)
			state->ignored_signals |= SIGNAL_BIT(sig);
		if (sigismember(&blocked, sig) > 0)
			state->blocked_signals |= SIGNAL_BIT(sig);
	}
}

/* Call this before anything changes the state. */
void process_describe(struct process_state *state)
{
	struct rlimit limit;

	*state = (struct process_state){ .umask = umask(0), .nice = getpriority(PRIO_PROCESS, 0) };
	umask(state->umask);
	describe_signals(state);
	for (int i = 0; i < NR_LIMITS; i++) {
		getrlimit(i, &limit);
		state->limits[i] = (struct limit){ limit.rlim_cur, limit.rlim_max };
	}
}

/* Who the command runs as. Our own files are shown as theirs. */
void process_choose_user(const struct options *options, struct identity *user)
{
	user->uid = !options->user ? 0 : geteuid() ?: NOBODY;
	user->gid = !options->user ? 0 : geteuid() ? getegid() : NOBODY;
}

/* For --user. */
void process_send_user(struct link *link, const struct options *options)
{
	int nr_groups = geteuid() ? getgroups(0, NULL) : 0;
	size_t size = sizeof(struct identity) + nr_groups * sizeof(gid_t);
	struct identity *identity = malloc(size);

	if (!identity || (nr_groups && getgroups(nr_groups, identity->groups) != nr_groups))
		die("cannot list the caller's groups");
	process_choose_user(options, identity);
	identity->nr_groups = nr_groups;
	link_send(link, MSG_USER, 0, identity, size);
	free(identity);
}

/* The limits are meant for the command, and the emulator needs more of everything. */
void process_raise_limits(void)
{
	struct rlimit limit;

	for (int i = 0; i < NR_LIMITS; i++) {
		if (i == RLIMIT_CORE || i == RLIMIT_STACK)
			continue;
		getrlimit(i, &limit);
		limit.rlim_cur = limit.rlim_max;
		setrlimit(i, &limit);
	}
}
