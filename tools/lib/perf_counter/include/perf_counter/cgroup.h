/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* Counting the threads of a cgroup and of its descendants. It needs CAP_PERFMON. */
#ifndef LIBPERF_COUNTER_CGROUP_H
#define LIBPERF_COUNTER_CGROUP_H

#include <perf_counter/group.h>

#ifdef __cplusplus
extern "C" {
#endif

struct perf_event_attr;

/**
 * perf_counter_group_open_cgroup() - start counting a cgroup, on all CPUs
 * @names: as for perf_counter_parse(); all of the events form one group
 * @path: as for perf_counter_cgroup_open()
 * @flags: 0, %PERF_COUNTER_ONLY_NATIVE or %PERF_COUNTER_ONLY_PERF_EVENTS
 * @error: receives the reason for a failure
 *
 * The group's times advance only while a thread of the cgroup is on a CPU. Its
 * counts can still be read once the cgroup has been removed.
 *
 * perf_counter also counts the CPUs that come online later. perf_events cannot:
 * perf_counter_group_check() tells of one, and perf_counter_group_enable() adds it.
 *
 * Return: the group, or NULL with errno set.
 */
struct perf_counter_group *perf_counter_group_open_cgroup(const char *names, const char *path,
							  unsigned int flags,
							  struct perf_counter_error *error);

/**
 * perf_counter_cgroup_open() - open the directory of a cgroup
 * @path: such as "system.slice/cron.service", from the root of the hierarchy and with
 *	or without a slash before it; or the absolute path of the directory
 * @error: receives the reason for a failure
 *
 * Return: a descriptor that closes on exec; -ENOENT if there is nothing at @path;
 * -EBADF if that is no cgroup.
 */
int perf_counter_cgroup_open(const char *path, struct perf_counter_error *error);

/**
 * perf_counter_cgroup_root() - where the hierarchy is mounted
 * @root: receives the path
 * @size: its room, for which PATH_MAX is enough
 * @error: receives the reason for a failure
 *
 * It is that of cgroup v2. Only where perf_events counts, and its controller is
 * in a hierarchy of v1, is it that one.
 *
 * Return: 0, or -ENOENT if it is not mounted.
 */
int perf_counter_cgroup_root(char *root, size_t size, struct perf_counter_error *error);

/*
 * As perf_counter_group_attach(), perf_counter_event_open() and perf_counter_attr_open().
 * @cgroup is a descriptor of its directory, which may be closed afterwards. @cpu may be
 * -1 for all, except in the last, which also takes no descriptor that has O_PATH.
 */
struct perf_counter_group *perf_counter_group_attach_cgroup(const struct perf_counter_event *events,
							    unsigned int nr, int cgroup, int cpu,
							    struct perf_counter_error *error);
int perf_counter_event_open_cgroup(struct perf_counter_event *event, int cgroup, int cpu,
				   int group_fd, struct perf_counter_error *error);
int perf_counter_attr_open_cgroup(const struct perf_event_attr *attr, int cgroup, int cpu,
				  int group_fd, struct perf_counter_error *error);

#ifdef __cplusplus
}
#endif

#endif /* LIBPERF_COUNTER_CGROUP_H */
