/* SPDX-License-Identifier: GPL-2.0 */
/* What is measured: a command, CPUs (-a, -C), processes (-p) or threads (-t). */
#ifndef TARGET_H
#define TARGET_H

#include <stdbool.h>
#include <perf_counter/event.h>

#include "target/cgroups.h"

/* One place to open a counter: the pid and cpu of perf_counter_open(). */
struct site {
	pid_t	pid;
	int	cpu;
	pid_t	tgid;		/* the process of @pid, or -1 */
	bool	whole_process;	/* by -p: all threads of @tgid are wanted */
	bool	offline;	/* by -a: the counter will await this CPU */
	const struct cgroup *cgroup;	/* see site_of_event() */
};

/*
 * Zero it, pass it the options, and resolve it. Then open each group:
 *
 *	for (size_t i = 0; i < target->nr_sites; i = next) {
 *		... target_configure() and open the group on site i ...
 *		next = gave ESRCH ? i + 1 : target_spread(target, i, leader_fd);
 *	}
 *
 * and call target_opened(). After measuring, pass each leader to
 * target_check_counter(), and fail unless target_is_whole().
 */
struct target {
	bool		all_cpus;
	const char	*cpus;
	const char	*pids;
	const char	*tids;
	struct cgroup_choice cgroups;	/* of -G */
	bool		no_inherit;	/* the command sets this, for its -i */
	bool		all_threads;	/* in place of all_cpus: each thread of the machine */
	bool		all_processes;	/* likewise: see target_choose_all_processes() */
	bool		each_thread;	/* no counter is to be spread over a process */
	bool		online_only;	/* no counter is to await a CPU */

	/* Sorted by process, thread and CPU. */
	struct site	*sites;
	size_t		nr_sites;

	/* What went uncounted in the last resolve, and how that is noticed. */
	bool		missed_threads;
	bool		revoked;
	bool		thread_by_thread;
	bool		watches_hotplug;
	int		hotplug;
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
	return target->pids || target->tids || target->all_threads || target->all_processes;
}

static inline bool target_is_command(const struct target *target)
{
	return !target_is_cpus(target) && !target_is_tasks(target);
}

/* Cgroups are measured on CPUs: all of them, unless -C names some. Dies of -p and -t. */
void target_suit_cgroups(struct target *target);

/*
 * Fill in the sites, or die. @command is the pid from workload_prepare(), and
 * is the one site if no option chose others. May be called again.
 */
void target_resolve(struct target *target, pid_t command);

/* Resolve -a anew, as if -p had named each other process that the user may watch. */
void target_choose_all_processes(struct target *target);

/* Call @visit for each thread that the target has now. On CPUs, that is all but ours. */
void target_visit_threads(const struct target *target,
			  void (*visit)(void *arg, pid_t pid, pid_t tid), void *arg);

/*
 * Set the bits that suit the target. A @leader starts disabled: a command's exec
 * enables it, and otherwise the caller does.
 */
void target_configure(const struct target *target, struct perf_counter_hw_event *hw, bool leader);

/*
 * Given a whole group on site @index, extend it to the rest of that site's
 * process, if that is wanted and the kernel can. Return the next site to open.
 */
size_t target_spread(struct target *target, size_t index, int leader_fd);

/* The site of a CPU, or NULL. */
const struct site *target_find_cpu(const struct target *target, int cpu);

/* From now on, notice a CPU that comes online: some counter does not await it. */
void target_watch_hotplug(struct target *target);

/* How often to resolve and open again, while target_opened() finds any. */
#define ATTACH_TRIES	10

/* Look for threads that were born while the groups were being opened. */
void target_opened(struct target *target);

/* Ask the kernel whether this counter has left out a thread. */
void target_check_counter(struct target *target, int leader_fd);

/* False, after saying why, if a part of the target went uncounted. */
bool target_is_whole(const struct target *target);

/* Whether any of the threads or processes of -p and -t is still there. */
bool target_alive(const struct target *target);

void target_free(struct target *target);

/* Print the ordinary user's line, once for each back end, if @event was narrowed. */
void note_if_narrowed(const struct perf_counter_event *event);

#endif /* TARGET_H */
