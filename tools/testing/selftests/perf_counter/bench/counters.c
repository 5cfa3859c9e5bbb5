// SPDX-License-Identifier: GPL-2.0
/*
 * The same counter from either side. The two agree on the numbers of events, on
 * what read() gives and on a sample's layout.
 */
#include <cpuid.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <linux/perf_event.h>

#include "bench.h"

static __u64 config_of(const struct setup *setup, int nth)
{
	static const __u64 mixed[] = {
		HW(INSTRUCTIONS), HW(CPU_CYCLES), HW(BRANCH_INSTRUCTIONS), HW(BRANCH_MISSES),
		SW(TASK_CLOCK), SW(PAGE_FAULTS),
	};

	if (setup->event == PAGE_FAULTS)
		return SW(PAGE_FAULTS);
	if (setup->event == CLOCK)
		return setup->scope == WHOLE_CPU ? SW(CPU_CLOCK) : SW(TASK_CLOCK);
	return mixed[setup->flags & MIXED ? nth : 0];
}

static void prepare_ours(struct call *call, const struct setup *setup, __u64 config)
{
	struct perf_counter_hw_event event = {
		.config = config,
		.irq_period = setup->period,
		.read_format = setup->flags & READ_GROUP ? PERF_COUNTER_FORMAT_GROUP : 0,
		.inherit = setup->scope == INHERITED,
		.exclude_kernel = !!(setup->flags & USER),
		.nmi = !!(setup->flags & NMI),
	};

	if (setup->period && !(setup->flags & NO_RING))
		event.record_type = PERF_COUNTER_RECORD_IP | PERF_COUNTER_RECORD_TID;
	if (setup->flags & CALLERS)
		event.record_type |= PERF_COUNTER_RECORD_TIME | PERF_COUNTER_RECORD_CALLCHAIN;
	call->number = PERF_COUNTER_NR_OPEN;
	memcpy(call->event, &event, sizeof(event));
}

#define LEAF_CORE_TYPE	0x1a
#define CORE_TYPE_ATOM	0x20

/* On a hybrid CPU, the peer counts only on performance cores unless it is told another PMU. */
static __u64 peer_pmu_here(void)
{
	FILE *file = fopen("/sys/bus/event_source/devices/cpu_atom/type", "r");
	unsigned int type = 0, eax, ebx, ecx, edx;

	if (!file)
		return 0;
	__cpuid_count(LEAF_CORE_TYPE, 0, eax, ebx, ecx, edx);
	if (eax >> 24 == CORE_TYPE_ATOM)
		require(fscanf(file, "%u", &type) == 1, "cannot read the type of cpu_atom");
	fclose(file);
	return (__u64)type << PERF_PMU_TYPE_SHIFT;
}

static void prepare_peer(struct call *call, const struct setup *setup, __u64 config)
{
	struct perf_event_attr event = {
		.size = sizeof(event),
		.type = config >> PERF_COUNTER_TYPE_SHIFT,
		.config = config & PERF_COUNTER_ID_MASK,
		.sample_period = setup->period,
		.read_format = setup->flags & READ_GROUP ? PERF_FORMAT_GROUP : 0,
		.inherit = setup->scope == INHERITED,
		.exclude_kernel = !!(setup->flags & USER),
	};

	if (event.type == PERF_TYPE_HARDWARE)
		event.config |= peer_pmu_here();
	if (setup->period && !(setup->flags & NO_RING))
		event.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID;
	if (setup->flags & CALLERS)
		event.sample_type |= PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN;
	/* It maps an inherited counter only if that is bound to a CPU. */
	if (event.inherit && event.sample_type)
		call->cpu = sched_getcpu();
	call->number = SYS_perf_event_open;
	memcpy(call->event, &event, sizeof(event));
}

/* For the @nth counter of @setup. */
struct call prepare_call(const struct setup *setup, int nth)
{
	struct call call = { .cpu = -1 };

	if (setup->scope == OF_SLEEPER) {
		call.pid = helper_tid();
	} else if (setup->scope == BY_SLEEPER) {
		call.pid = gettid();
	} else if (setup->scope == WHOLE_CPU) {
		call.pid = -1;
		call.cpu = sched_getcpu();
	}
	if (setup->side == OURS)
		prepare_ours(&call, setup, config_of(setup, nth));
	else
		prepare_peer(&call, setup, config_of(setup, nth));
	return call;
}

struct opening {
	struct call call;
	int group_fd, fd;
};

static void make_call(void *arg)
{
	struct opening *opening = arg;
	const struct call *call = &opening->call;

	opening->fd = syscall(call->number, call->event, call->pid, call->cpu,
			      opening->group_fd, 0UL);
	if (opening->fd < 0)
		err(EXIT_FAILURE, "cannot open a counter");
}

int open_counter(const struct setup *setup, int nth, int group_fd)
{
	struct opening opening = { .call = prepare_call(setup, nth), .group_fd = group_fd };

	if (setup->scope == BY_SLEEPER)
		in_helper(make_call, &opening);
	else
		make_call(&opening);
	return opening.fd;
}

/* Open more, until there are as many as @setup wants. */
void add_counters(struct counters *counters, const struct setup *setup)
{
	/* The baseline has the same threads. */
	if (setup->scope == BY_SLEEPER)
		helper_tid();

	counters->setup = *setup;
	for (; setup->side != BASELINE && counters->nr < setup->nr; counters->nr++) {
		int leader = setup->flags & GROUP && counters->nr ? counters->fd[0] : -1;
		int fd = open_counter(setup, counters->nr, leader);

		counters->fd[counters->nr] = fd;
		if (!counters->nr && setup->period && !(setup->flags & NO_RING))
			counters->ring = map_ring(setup->side, fd, 4 * (nr_runs + 100) *
						  sizeof(struct sample_with_callers));
	}
}

__u64 read_count(int fd)
{
	__u64 count;

	require(read(fd, &count, sizeof(count)) == sizeof(count), "cannot read a counter");
	return count;
}

void *map_counter(int fd, size_t ring_pages)
{
	void *page = mmap(NULL, (1 + ring_pages) * PAGE_BYTES,
			  ring_pages ? PROT_READ | PROT_WRITE : PROT_READ, MAP_SHARED, fd, 0);

	if (page == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map a counter");
	return page;
}

/* So many @bytes fill less than half of the ring, and wake nobody. */
struct ring map_ring(enum side side, int fd, size_t bytes)
{
	size_t pages = 1;
	char *page;

	while (pages * PAGE_BYTES <= 2 * bytes)
		pages *= 2;
	page = map_counter(fd, pages);
	return (struct ring){
		.head = side == OURS ? &((struct perf_counter_mmap_page *)page)->data_head :
				       &((struct perf_event_mmap_page *)page)->data_head,
		.data = page + PAGE_BYTES,
		.sample_type = side == OURS ? (__u32)PERF_COUNTER_EVENT_SAMPLE : PERF_RECORD_SAMPLE,
	};
}
