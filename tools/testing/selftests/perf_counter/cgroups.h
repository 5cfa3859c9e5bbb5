/* SPDX-License-Identifier: GPL-2.0 */
/* Cgroups to count, and processes that do a known amount of work in them. */
#ifndef SELFTESTS_PERF_COUNTER_CGROUPS_H
#define SELFTESTS_PERF_COUNTER_CGROUPS_H

#include "helpers.h"

#define CGROUP_MOUNT	"/sys/fs/cgroup"
#define TOP_CGROUP	CGROUP_MOUNT "/perf_counter_tree"

/* An empty cgroup, which goes with all below it after the test. Each cgroup is a descriptor. */
int top_cgroup(void);
int make_cgroup(int parent, const char *name);
__u64 cgroup_id(int cgroup);
int try_move_to_cgroup(int cgroup, pid_t pid);

#define move_to_cgroup(cgroup, pid)	CHECK_SYS(try_move_to_cgroup(cgroup, pid))

#define try_open_cgroup(event, cgroup, cpu, group_fd) \
	perf_counter_open(event, cgroup, cpu, group_fd, PERF_COUNTER_OPEN_CGROUP)
#define open_cgroup_member(event, cgroup, leader) \
	check_sys(__FILE__, __LINE__, "open", try_open_cgroup(event, cgroup, -1, leader))
#define open_cgroup(event, cgroup) \
	check_sys(__FILE__, __LINE__, "open", try_open_cgroup(event, cgroup, -1, -1))
#define CHECK_CGROUP_REFUSED(event, cgroup, cpu, group_fd, err, why) \
	check_refused(__FILE__, __LINE__, event, cgroup, cpu, group_fd, PERF_COUNTER_OPEN_CGROUP, \
		      err, PERF_COUNTER_REASON_##why)

/* A process in relay(). It is asleep between these calls, but for the last two. */
struct runner {
	pid_t pid;
	int to, from;
};

struct runner start_runner(int cgroup, unsigned long turns);
void run_laps(const struct runner *runner, int laps);
void stop_runner(const struct runner *runner);
void begin_lap(const struct runner *runner);
void end_lap(const struct runner *runner);

#endif /* SELFTESTS_PERF_COUNTER_CGROUPS_H */
