// SPDX-License-Identifier: GPL-2.0
/* Opening, controlling and closing a group. internal.h shows its layout. */
#include <stdlib.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "internal.h"

#define GROUP_BYTES	(3 * PAGE_BYTES)

_Static_assert(sizeof(struct group_state) <= PAGE_BYTES, "the state has one page");
_Static_assert(sizeof(struct perf_counter_group) <= 2 * PAGE_BYTES, "the rest has two");

static struct perf_counter_group *allocate(unsigned int nr)
{
	struct group_state *state = mmap(NULL, GROUP_BYTES, PROT_READ | PROT_WRITE,
					 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (state == MAP_FAILED)
		return NULL;
	state->events = calloc(nr, sizeof(*state->events));
	if (!state->events) {
		munmap(state, GROUP_BYTES);
		return NULL;
	}
	return (struct perf_counter_group *)((char *)state + PAGE_BYTES);
}

void perf_counter_group_close(struct perf_counter_group *group)
{
	struct group_state *state;
	bool hole;

	if (!group)
		return;
	state = state_of(group);
	/* The leader goes last, or each member would become a group first. */
	while (state->nr)
		close(state->fds[--state->nr]);
	free(state->events);

	/* Something else may have been mapped where the control page was. */
	hole = state->mapped && !group->__reader;
	munmap(state, hole ? GROUP_BYTES - PAGE_BYTES : GROUP_BYTES);
}

/* Let the calling thread read from the control page. Without it, read() serves. */
static void map_page(struct perf_counter_group *group)
{
#if defined(__x86_64__) || defined(__i386__)
	struct group_state *state = state_of(group);
	const struct perf_counter_hw_event *leader = &state->events[0].hw;
	unsigned int width;

	/* The first mapping would deny a sampling counter its ring for good. */
	if (leader->irq_period || leader->track || leader->inherit || leader->inherit_once ||
	    leader->inherit_thread)
		return;
	if (madvise(group, PAGE_BYTES, MADV_WIPEONFORK))
		return;

	/* A failure may leave a hole as well, so the page is then not ours to unmap. */
	state->mapped = true;
	if (mmap(&group->__page, PAGE_BYTES, PROT_READ, MAP_SHARED | MAP_FIXED,
		 state->fds[0], 0) == MAP_FAILED)
		return;

	/* No register has 32 bits or fewer, so that stands for none. */
	width = group->__page.pmc_width;
	if (width > 32) {
		group->__shift = 64 - width;
		group->__raise = 1ULL << (32 + group->__shift);
	}
	group->__reader = __perf_counter_thread();
#else
	(void)group;
#endif
}

static int add_member(struct group_state *state, const struct perf_counter_event *from, pid_t pid,
		      int cpu, struct perf_counter_error *error)
{
	struct perf_counter_event *event = &state->events[state->nr];
	const struct perf_counter_hw_event *leader = &state->events[0].hw;
	int fd;

	*event = *from;
	if (state->nr) {
		event->hw.disabled = 0;
		event->hw.enable_on_exec = 0;
		event->hw.inherit = leader->inherit;
		event->hw.inherit_once = leader->inherit_once;
		event->hw.inherit_thread = leader->inherit_thread;
	} else {
		event->hw.disabled = 1;
		event->hw.read_format = PERF_COUNTER_FORMAT_TIMES | PERF_COUNTER_FORMAT_GROUP;
	}

	fd = perf_counter_event_open(event, pid, cpu, state->nr ? state->fds[0] : -1, error);
	if (fd < 0)
		return fd;
	state->fds[state->nr++] = fd;
	return 0;
}

struct perf_counter_group *perf_counter_group_attach(const struct perf_counter_event *events,
						     unsigned int nr, pid_t pid, int cpu,
						     struct perf_counter_error *error)
{
	struct perf_counter_group *group;
	int result = 0;

	if (!nr || nr > PERF_COUNTER_MAX_MEMBERS) {
		libpc_fail(error, nr ? ENOSPC : EINVAL,
			   "a group of %u events cannot be opened; give it 1 to %d", nr,
			   PERF_COUNTER_MAX_MEMBERS);
		return NULL;
	}
	group = allocate(nr);
	if (!group) {
		libpc_no_memory(error);
		return NULL;
	}

	for (unsigned int i = 0; !result && i < nr; i++)
		result = add_member(state_of(group), &events[i], pid, cpu, error);
	if (!result && (!pid || pid == gettid()))
		map_page(group);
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

struct perf_counter_group *perf_counter_group_open(const char *names,
						   struct perf_counter_error *error)
{
	struct perf_counter_group *group;
	struct perf_counter_event *events;
	int nr = perf_counter_parse(names, &events, error);

	if (nr < 0) {
		errno = -nr;
		return NULL;
	}
	group = perf_counter_group_attach(events, nr, 0, -1, error);
	free(events);
	return group;
}

static int control(const struct perf_counter_group *group, unsigned long request)
{
	return ioctl(state_of(group)->fds[0], request, 0) ? -errno : 0;
}

int perf_counter_group_enable(struct perf_counter_group *group)
{
	return control(group, PERF_COUNTER_IOC_ENABLE);
}

int perf_counter_group_disable(struct perf_counter_group *group)
{
	return control(group, PERF_COUNTER_IOC_DISABLE);
}

int perf_counter_group_reset(struct perf_counter_group *group)
{
	return control(group, PERF_COUNTER_IOC_RESET);
}

unsigned int perf_counter_group_size(const struct perf_counter_group *group)
{
	return state_of(group)->nr;
}

const struct perf_counter_event *perf_counter_group_event(const struct perf_counter_group *group,
							  unsigned int member)
{
	return member < state_of(group)->nr ? &state_of(group)->events[member] : NULL;
}

int perf_counter_group_fd(const struct perf_counter_group *group, unsigned int member)
{
	return member < state_of(group)->nr ? state_of(group)->fds[member] : -EINVAL;
}
