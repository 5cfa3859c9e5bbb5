// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "group/each_cpu.h"
#include "group/parts.h"
#include "kernel/explain.h"

/*
 * perf_events ends the counters of a CPU that goes offline, and tells nobody. But sysfs makes
 * this directory anew whenever the CPU comes online. Return: its inode, or 0 if there is none.
 */
static __u64 onlining_of(int cpu)
{
	struct stat status;
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/topology", cpu);
	return stat(path, &status) ? 0 : status.st_ino;
}

/* The newest state of a CPU comes first. */
static bool is_new(const struct group_state *head, int cpu)
{
	const struct group_state *state = next_state(head);
	__u64 onlining = onlining_of(cpu);

	while (state && state->cpu != cpu)
		state = next_state(state);
	return onlining && (!state || state->onlining != onlining);
}

static bool may_take_turns(const struct group_state *state)
{
	for (unsigned int i = 0; i < state->nr; i++)
		if (!has_type(state->events[i].hw.config, PERF_COUNTER_TYPE_SOFTWARE) &&
		    !has_type(state->events[i].hw.config, PERF_COUNTER_TYPE_TRACEPOINT))
			return true;
	return false;
}

static int open_on_cpu(struct group_state *state, int cgroup, struct perf_counter_error *error)
{
	static const struct perf_event_attr witness = {
		.size = sizeof(witness), .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = 1, .exclude_kernel = 1,
	};
	int result = libpc_open_parts(state, CGROUP_SCOPE(cgroup, state->cpu), error);

	if (result || !may_take_turns(state))
		return result;
	result = perf_counter_attr_open_cgroup(&witness, cgroup, state->cpu, -1, error);
	if (result < 0) {
		libpc_close_parts(state);
		return result;
	}
	state->witness = result;
	return 0;
}

/* A CPU that refuses with ENOENT gets a state with no counters, so as not to be new for ever. */
static int add_cpu(struct group_state *head, int cpu, struct perf_counter_error *error)
{
	struct group_state *state = calloc(1, sizeof(*state));
	int result;

	if (!state)
		return libpc_no_memory(error);
	init_state(state, head->events, head->nr);
	state->backend = head->backend;
	state->cpu = cpu;
	state->onlining = onlining_of(cpu);
	result = open_on_cpu(state, head->cgroup, error);
	if (result && result != -ENOENT) {
		free(state);
		return result;
	}
	state->next = head->next;
	__atomic_store_n(&head->next, state, __ATOMIC_RELEASE);
	return result;
}

static int end_of_cpus(const struct group_state *head)
{
	return head->cpu >= 0 ? head->cpu + 1 : sysconf(_SC_NPROCESSORS_CONF);
}

static bool is_on_some_cores(const struct group_state *head)
{
	for (unsigned int i = 0; i < head->nr; i++)
		if (head->events[i].flags & PERF_COUNTER_SOME_CORES)
			return true;
	return false;
}

/* perf_events takes no descriptor that has O_PATH, and a later CPU needs one too. */
static int reopen(int cgroup, struct perf_counter_error *error)
{
	int fd = cgroup < 0 ? -1 : openat(cgroup, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0)
		return fd;
	if (cgroup < 0 || errno == EBADF || errno == ENOTDIR)
		return libpc_refuse(error, EBADF, PERF_COUNTER_REASON_NOT_A_CGROUP);
	if (errno == ENOENT || errno == ENODEV)
		return libpc_refuse(error, ENOENT, PERF_COUNTER_REASON_CGROUP_REMOVED);
	return libpc_refuse(error, errno, PERF_COUNTER_REASON_NONE);
}

int libpc_each_cpu_open(struct group_state *head, struct scope scope,
			struct perf_counter_error *error)
{
	bool any = false;
	int result = 0;

	if (scope.cpu < -1 || scope.cpu >= sysconf(_SC_NPROCESSORS_CONF))
		return libpc_refuse(error, EINVAL, PERF_COUNTER_REASON_NO_SUCH_CPU);
	head->cpu = scope.cpu;
	head->cgroup = reopen(scope.pid, error);
	if (head->cgroup < 0)
		return head->cgroup;
	/* For read_broken_up() */
	for (unsigned int i = 1; i < head->nr; i++)
		head->events[i].hw.read_format = 0;

	for (int cpu = MAX(head->cpu, 0), end = end_of_cpus(head); cpu < end; cpu++) {
		result = add_cpu(head, cpu, error);
		any |= !result;
		if (result && result != -ENODEV && (result != -ENOENT || !is_on_some_cores(head)))
			return result;
	}
	return any ? 0 : result;
}

void libpc_each_cpu_close(struct group_state *head)
{
	while (head->next) {
		struct group_state *state = head->next;

		head->next = state->next;
		libpc_close_parts(state);
		if (state->witness >= 0)
			close(state->witness);
		free(state);
	}
	close(head->cgroup);
}

bool libpc_each_cpu_lacks_one(const struct group_state *head)
{
	for (int cpu = MAX(head->cpu, 0), end = end_of_cpus(head); cpu < end; cpu++)
		if (is_new(head, cpu))
			return true;
	return false;
}

int libpc_each_cpu_catch_up(struct group_state *head)
{
	/* Enabled again, they would gain time but no count, and so seem to take turns. */
	for (struct group_state *state = head->next; state; state = state->next)
		state->ended |= state->onlining != onlining_of(state->cpu);

	for (int cpu = MAX(head->cpu, 0), end = end_of_cpus(head); cpu < end; cpu++) {
		int result = is_new(head, cpu) ? add_cpu(head, cpu, NULL) : 0;

		if (result && result != -ENOENT && result != -ENODEV)
			return result;
	}
	return 0;
}

void libpc_each_cpu_switch_witnesses(const struct group_state *head, bool on)
{
	for (const struct group_state *state = head; state; state = next_state(state))
		if (state->witness >= 0 && !state->ended)
			ioctl(state->witness,
			      on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

/* The witness is read second, so a group that has had no turn to wait for never seems to. */
static int take_off_false_time(const struct group_state *state, struct perf_counter_values *values)
{
	__u64 waited = values->time_enabled - MIN(values->time_running, values->time_enabled);
	struct {
		__u64 count, enabled, running;
	} seen = { .enabled = waited };

	if (waited && state->witness >= 0 &&
	    read(state->witness, &seen, sizeof(seen)) != sizeof(seen))
		return -EBADF;
	values->time_enabled -= MIN(waited, seen.enabled - seen.running);
	return 0;
}

/* When a CPU goes offline, each member of its groups becomes a group of its own. */
static int read_broken_up(const struct group_state *state, struct perf_counter_values *values)
{
	int result = libpc_read_leaders(state->leaders, 1, values);

	for (unsigned int i = 1; !result && i < state->nr; i++)
		if (read(state->fds[0][i], &values->count[i], sizeof(__u64)) != sizeof(__u64))
			result = -EBADF;
	return result;
}

static int read_cpu(const struct group_state *state, struct perf_counter_values *values)
{
	int saved = errno, result = libpc_read_leaders(state->leaders, state->nr, values);

	if (result == -EBADF)
		result = read_broken_up(state, values);
	result = result ?: take_off_false_time(state, values);
	errno = saved;
	return result;
}

int libpc_each_cpu_read(const struct group_state *head, struct perf_counter_values *values)
{
	*values = (struct perf_counter_values){ .nr = head->nr };
	for (const struct group_state *state = head; state; state = next_state(state)) {
		struct perf_counter_values own;
		int result;

		if (state->leaders[0] < 0)
			continue;
		result = read_cpu(state, &own);
		if (result)
			return result;
		values->time_enabled += own.time_enabled;
		values->time_running += own.time_running;
		for (unsigned int i = 0; i < head->nr; i++)
			values->count[i] += own.count[i];
	}
	return 0;
}
