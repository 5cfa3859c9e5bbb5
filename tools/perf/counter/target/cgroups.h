/* SPDX-License-Identifier: GPL-2.0 */
/* The cgroups that options name, by perf's rules, and those that the machine has. */
#ifndef TARGET_CGROUPS_H
#define TARGET_CGROUPS_H

#include <stdbool.h>
#include <stddef.h>
#include <perf_counter/event.h>

struct cgroup {
	char	*name;		/* as it is shown */
	char	*path;		/* for perf_counter_cgroup_open() */
};

/* Zeroed, it is empty. */
struct cgroups {
	struct cgroup	*at;
	size_t		nr;
};

/* What the -G options have said. Zeroed, there was none. */
struct cgroup_choice {
	struct cgroups	named;		/* the nth is of the nth event, unless its name is "" */
	size_t		reach;		/* the first is also of the events up to here */
};

/* Take one -G, which follows @nr_events events. Dies of a cgroup that is not there. */
void cgroup_choice_add(struct cgroup_choice *choice, const char *list, size_t nr_events);

/* Die unless there is an event for each name, and each group is of one cgroup. */
void cgroup_choice_check(const struct cgroup_choice *choice,
			 const struct perf_counter_event *events, size_t nr_events);

/* The cgroup of the nth event, or NULL if it counts everything. */
const struct cgroup *cgroup_of_event(const struct cgroup_choice *choice, size_t event);

/* Whether they are one, by name. Either may be NULL. */
bool same_cgroup(const struct cgroup *a, const struct cgroup *b);

/* The cgroups of --for-each-cgroup, which has names or patterns. Dies if there is none. */
void cgroups_select(struct cgroups *cgroups, const char *list);

/*
 * Visit each cgroup of the machine, a parent before its children. @path starts with a slash,
 * and follows @root. Return false if no hierarchy is mounted.
 */
typedef void cgroup_fn(const char *root, const char *path, void *arg);
bool cgroups_walk(cgroup_fn *visit, void *arg);

#endif /* TARGET_CGROUPS_H */
