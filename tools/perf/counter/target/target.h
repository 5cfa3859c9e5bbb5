/* SPDX-License-Identifier: GPL-2.0 */
/* What is measured: a command, CPUs (-a, -C), processes (-p) or threads (-t). */
#ifndef TARGET_H
#define TARGET_H

#include <stdbool.h>
#include <perf_counter/event.h>

/* One place to open a counter: the pid and cpu of perf_counter_open(). */
struct site {
	pid_t	pid;
	int	cpu;
	pid_t	tgid;		/* the process of @pid, or -1 */
};

/* Zero it, pass it the options, then resolve it. */
struct target {
	bool		all_cpus;
	const char	*cpus;
	const char	*pids;
	const char	*tids;
	bool		no_inherit;	/* the command sets this, for its -i */

	struct site	*sites;
	size_t		nr_sites;
};

#define TARGET_OPTIONS						\
	{ "all-cpus",	no_argument,		NULL, 'a' },	\
	{ "cpu",	required_argument,	NULL, 'C' },	\
	{ "pid",	required_argument,	NULL, 'p' },	\
	{ "tid",	required_argument,	NULL, 't' }

#define TARGET_HELP								\
	"  -a, --all-cpus          measure everything, on all CPUs\n"		\
	"  -C, --cpu LIST          measure everything on these CPUs: 0,2-3\n"	\
	"  -p, --pid LIST          measure these processes, with all their threads\n" \
	"  -t, --tid LIST          measure these threads\n"

/* Take one of TARGET_OPTIONS; false if @option is another. */
bool target_option(struct target *target, int option, const char *arg);

static inline bool target_is_cpus(const struct target *target)
{
	return target->all_cpus || target->cpus;
}

static inline bool target_is_tasks(const struct target *target)
{
	return target->pids || target->tids;
}

static inline bool target_is_command(const struct target *target)
{
	return !target_is_cpus(target) && !target_is_tasks(target);
}

/*
 * Fill in the sites, or die. @command is the pid from workload_prepare(), and
 * is the one site if no option chose others. May be called again.
 */
void target_resolve(struct target *target, pid_t command);

/*
 * Set the bits that suit the target: inherit for threads, and on a @leader
 * disabled, with enable_on_exec for a command. Unless target_is_command(), the
 * caller enables the leaders. A thread of -p may exit before it is opened:
 * skip a site that gives ESRCH.
 */
void target_configure(const struct target *target, struct perf_counter_hw_event *hw, bool leader);

/* Whether any of the threads or processes of -p and -t is still there. */
bool target_alive(const struct target *target);

void target_free(struct target *target);

/* Print the ordinary user's line, once in a run, if @event was narrowed. */
void note_if_narrowed(const struct perf_counter_event *event);

#endif /* TARGET_H */
