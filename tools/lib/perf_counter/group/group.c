// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Opening, controlling and closing a group. */
#include <stdlib.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "group/counters.h"
#include "group/perf_pages.h"
#include "group/state.h"
#include "kernel/backend.h"
#include "kernel/cgroup.h"

#define GROUP_BYTES	(3 * PAGE_BYTES)
#define ONLY_EITHER	(PERF_COUNTER_ONLY_NATIVE | PERF_COUNTER_ONLY_PERF_EVENTS)
#define ALL_FLAGS	(PERF_COUNTER_THREADS | PERF_COUNTER_CHILDREN | ONLY_EITHER)

_Static_assert(sizeof(struct group_state) <= PAGE_BYTES, "the state has one page");
_Static_assert(sizeof(struct perf_counter_group) <= 2 * PAGE_BYTES, "the rest has two");

static bool is_inherited(const struct perf_counter_hw_event *hw)
{
	return hw->inherit || hw->inherit_once || hw->inherit_thread;
}

/* The leader starts disabled, so that all members start at one instant. */
static void take_events(struct group_state *state, const struct perf_counter_event *events)
{
	struct perf_counter_hw_event *leader = &state->events[0].hw;

	memcpy(state->events, events, state->nr * sizeof(*events));
	leader->disabled = 1;
	leader->read_format = PERF_COUNTER_FORMAT_TIMES | PERF_COUNTER_FORMAT_GROUP;
	for (unsigned int i = 1; i < state->nr; i++) {
		struct perf_counter_hw_event *member = &state->events[i].hw;

		member->disabled = 0;
		member->enable_on_exec = 0;
		member->inherit = leader->inherit;
		member->inherit_once = leader->inherit_once;
		member->inherit_thread = leader->inherit_thread;
	}
}

static struct perf_counter_group *allocate(const struct perf_counter_event *events, unsigned int nr)
{
	struct group_state *state = mmap(NULL, GROUP_BYTES, PROT_READ | PROT_WRITE,
					 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (state == MAP_FAILED)
		return NULL;
	init_state(state, calloc(nr, sizeof(*events)), nr);
	if (!state->events) {
		munmap(state, GROUP_BYTES);
		return NULL;
	}
	take_events(state, events);
	return (struct perf_counter_group *)((char *)state + PAGE_BYTES);
}

void perf_counter_group_close(struct perf_counter_group *group)
{
	struct group_state *state;
	bool hole;

	if (!group)
		return;
	state = state_of(group);
	/* A forked child has no page of the kernel's, and something else may be there. */
	hole = state->mapped && !group->__reader;
	if (group->__owner)
		libpc_perf_pages_unmap(state);
	libpc_close_counters(state);
	free(state->events);
	munmap(state, hole ? GROUP_BYTES - PAGE_BYTES : GROUP_BYTES);
}

static void map_control_page(struct perf_counter_group *group __always_unused)
{
#ifdef ON_X86
	struct group_state *state = state_of(group);
	unsigned int width;

	/* A failure may leave a hole as well, so the page is then not ours to unmap. */
	state->mapped = true;
	if (mmap(&group->__page, PAGE_BYTES, PROT_READ, MAP_SHARED | MAP_FIXED,
		 state->fds[0][0], 0) == MAP_FAILED)
		return;

	/* No register has 32 bits or fewer, so that stands for none. */
	width = group->__page.pmc_width;
	if (width > 32) {
		group->__shift = 64 - width;
		group->__raise = 1ULL << (32 + group->__shift);
	}
	group->__reader = group->__owner;
#endif
}

/* Let the calling thread read with no system call, if that can be. */
static void make_owner(struct perf_counter_group *group)
{
	struct group_state *state = state_of(group);
	const struct perf_counter_hw_event *leader = &state->events[0].hw;

	if (madvise(group, PAGE_BYTES, MADV_WIPEONFORK))
		return;
	group->__owner = this_thread();
	/* The first mapping would deny a sampling counter its ring for good. */
	if (leader->irq_period || leader->track || state->leaders[1] >= 0)
		return;
	if (state->backend == PERF_COUNTER_BACKEND_NATIVE)
		map_control_page(group);
	else
		libpc_perf_pages_map(state);
}

static struct perf_counter_group *attach(int backend, const struct perf_counter_event *events,
					 unsigned int nr, struct scope scope,
					 struct perf_counter_error *error)
{
	struct perf_counter_group *group;
	struct group_state *state;
	int result;

	if (!nr || nr > PERF_COUNTER_MAX_MEMBERS) {
		libpc_fail(error, nr ? ENOSPC : EINVAL,
			   "a group of %u events cannot be opened; give it 1 to %d", nr,
			   PERF_COUNTER_MAX_MEMBERS);
		return NULL;
	}
	group = allocate(events, nr);
	if (!group) {
		libpc_no_memory(error);
		return NULL;
	}
	state = state_of(group);
	result = libpc_open_counters(state, backend, scope, error);
	if (!result && !scope.is_cgroup &&
	    (scope.pid == -1 || !scope.pid || scope.pid == gettid())) {
		state->shared = scope.pid == -1 || is_inherited(&events->hw);
		if (!state->shared)
			make_owner(group);
	}
	if (!result && !events->hw.disabled) {
		result = perf_counter_group_enable(group);
		if (result)
			libpc_fail(error, -result,
				   "cannot enable the group: %m; allow ioctl() on counters");
	}

	if (result) {
		perf_counter_group_close(group);
		errno = -result;
		return NULL;
	}
	return group;
}

struct perf_counter_group *perf_counter_group_attach(const struct perf_counter_event *events,
						     unsigned int nr, pid_t pid, int cpu,
						     struct perf_counter_error *error)
{
	int backend = libpc_wanted_backend(error);

	return backend < 0 ? NULL : attach(backend, events, nr, TASK_SCOPE(pid, cpu), error);
}

struct perf_counter_group *perf_counter_group_attach_cgroup(const struct perf_counter_event *events,
							    unsigned int nr, int cgroup, int cpu,
							    struct perf_counter_error *error)
{
	int backend = libpc_wanted_backend(error);

	return backend < 0 ? NULL : attach(backend, events, nr, CGROUP_SCOPE(cgroup, cpu), error);
}

static int choose_backend(unsigned int flags, struct perf_counter_error *error)
{
	if (flags & ~ALL_FLAGS || (flags & ONLY_EITHER) == ONLY_EITHER)
		return libpc_fail(error, EINVAL,
				  "flags has an unknown bit, or insists on both back ends; see enum perf_counter_group_flags");
	if (flags & PERF_COUNTER_ONLY_NATIVE)
		return PERF_COUNTER_BACKEND_NATIVE;
	if (flags & PERF_COUNTER_ONLY_PERF_EVENTS)
		return PERF_COUNTER_BACKEND_PERF_EVENTS;
	return libpc_wanted_backend(error);
}

static struct perf_counter_group *open_named(int backend, const char *names, unsigned int flags,
					     struct scope scope, struct perf_counter_error *error)
{
	struct perf_counter_group *group;
	struct perf_counter_event *events;
	int nr = perf_counter_parse(names, &events, error);

	if (nr < 0) {
		errno = -nr;
		return NULL;
	}
	if (flags & PERF_COUNTER_CHILDREN)
		events->hw.inherit = 1;
	else if (flags & PERF_COUNTER_THREADS)
		events->hw.inherit_thread = 1;
	group = attach(backend, events, nr, scope, error);
	free(events);
	return group;
}

struct perf_counter_group *perf_counter_group_open_with(const char *names, unsigned int flags,
							struct perf_counter_error *error)
{
	int backend = choose_backend(flags, error);

	return backend < 0 ? NULL : open_named(backend, names, flags, OWN_THREAD, error);
}

struct perf_counter_group *perf_counter_group_open_cgroup(const char *names, const char *path,
							  unsigned int flags,
							  struct perf_counter_error *error)
{
	int backend = choose_backend(flags, error);
	int cgroup = backend < 0 ? backend : libpc_cgroup_open(backend, path, error);
	struct perf_counter_group *group;

	if (cgroup < 0)
		return NULL;
	group = open_named(backend, names, flags, CGROUP_SCOPE(cgroup, -1), error);
	close(cgroup);
	return group;
}

struct perf_counter_group *perf_counter_group_open(const char *names,
						   struct perf_counter_error *error)
{
	return perf_counter_group_open_with(names, 0, error);
}

static int control(const struct perf_counter_group *group, unsigned long request)
{
	for (const struct group_state *state = state_of(group); state; state = next_state(state))
		for (unsigned int part = 0; part < MAX_PARTS && state->leaders[part] >= 0; part++)
			if (!state->ended && ioctl(state->leaders[part], request, 0))
				return -errno;
	return 0;
}

int perf_counter_group_enable(struct perf_counter_group *group)
{
	struct group_state *state = state_of(group);
	int result = is_on_each_cpu(state) ? libpc_each_cpu_catch_up(state) : 0;

	libpc_each_cpu_switch_witnesses(state, true);
	return control(group, PERF_COUNTER_IOC_ENABLE) ?: result;
}

int perf_counter_group_disable(struct perf_counter_group *group)
{
	int result = control(group, PERF_COUNTER_IOC_DISABLE);

	libpc_each_cpu_switch_witnesses(state_of(group), false);
	return result;
}

int perf_counter_group_reset(struct perf_counter_group *group)
{
	struct group_state *state = state_of(group);
	struct perf_counter_values now;
	int result;

	if (state->backend == PERF_COUNTER_BACKEND_NATIVE)
		return control(group, PERF_COUNTER_IOC_RESET);

	/* The reset of perf_events keeps the times, and the counts of threads that are gone. */
	result = read_counters(state, &now);
	if (!result)
		state->base = now;
	return result;
}

int perf_counter_group_check(const struct perf_counter_group *group)
{
	struct perf_counter_status status;

	if (is_on_each_cpu(state_of(group)))
		return libpc_each_cpu_lacks_one(state_of(group)) ? -ENODEV : 0;
	if (ioctl(state_of(group)->fds[0][0], PERF_COUNTER_IOC_STATUS, &status))
		return errno == ENOTTY ? -EOPNOTSUPP : -errno;
	return status.flags & PERF_COUNTER_STATUS_REVOKED ? -EOWNERDEAD : 0;
}

unsigned int perf_counter_group_size(const struct perf_counter_group *group)
{
	return state_of(group)->nr;
}

int perf_counter_group_backend(const struct perf_counter_group *group)
{
	return state_of(group)->backend;
}

const struct perf_counter_event *perf_counter_group_event(const struct perf_counter_group *group,
							  unsigned int member)
{
	return member < state_of(group)->nr ? &state_of(group)->events[member] : NULL;
}

int perf_counter_group_fd(const struct perf_counter_group *group, unsigned int member)
{
	const struct group_state *state = state_of(group);

	while (state->leaders[0] < 0)
		state = next_state(state);
	return member < state->nr ? state->fds[0][member] : -EINVAL;
}

int perf_counter_group_part_fd(const struct perf_counter_group *group, unsigned int part)
{
	for (const struct group_state *state = state_of(group); state; state = next_state(state))
		for (unsigned int own = 0; own < MAX_PARTS && state->leaders[own] >= 0; own++)
			if (!part--)
				return state->leaders[own];
	return -ENOENT;
}

int perf_counter_group_second_fd(const struct perf_counter_group *group)
{
	return perf_counter_group_part_fd(group, 1);
}
