// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <perf_counter/pmu.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "record/perf_plan.h"
#include "unwind/sampled.h"
#include "util/util.h"

#define MAX_RATE_SYSCTL		"perf_event_max_sample_rate"

/* Without -m each ring has one of the first two sizes, or less if there are many CPUs. */
#define RING_SIZE		(2 << 20)
#define RING_SIZE_FOR_STACKS	(8 << 20)
#define MIN_DEFAULT_RING_SIZE	(2 << 20)
#define SIZE_OF_ALL_RINGS	(256 << 20)

/* Stacks get smaller so that a ring holds so many, of a default clock or of anything faster. */
#define SLOW_SAMPLES_IN_RING	32
#define FAST_SAMPLES_IN_RING	64
#define SLOW_PERIOD_NS		NSEC_PER_MSEC
#define MIN_STACK_SIZE		8192

/* The faster clock goes no faster than this, nor than fills a ring in so long. */
#define FAST_PERIOD_NS		100000
#define RING_TIME_NS		(12 * NSEC_PER_MSEC)

/* The most that a sample has beside its stack. */
#define SAMPLE_SIZE		1280

static uint64_t read_sysctl(const char *name, uint64_t otherwise)
{
	char *line = read_line("/proc/sys/kernel/%s", name);
	uint64_t value = line ? strtoull(line, NULL, 10) : 0;

	free(line);
	return value ?: otherwise;
}

struct perf_event_attr perf_plan_dummy(const struct sampling_options *options)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.exclude_kernel = 1,
		.sample_type = OUR_SAMPLE_TYPE,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};

	/* With this field, a software event is sampled each time, whatever its period. */
	if (options->period > 1)
		attr.sample_type &= ~PERF_SAMPLE_PERIOD;
	return attr;
}

size_t perf_plan_ring_size(const struct sampling_options *options, size_t nr_rings)
{
	size_t size = options->call_graph == CALL_GRAPH_DWARF ? RING_SIZE_FOR_STACKS : RING_SIZE;

	if (options->pages)
		return options->pages * getpagesize();
	while (size > MIN_DEFAULT_RING_SIZE && size * nr_rings > SIZE_OF_ALL_RINGS)
		size /= 2;
	return size;
}

static bool is_clock(const struct perf_counter_event *event)
{
	return event->flags & PERF_COUNTER_NANOSECONDS;
}

static uint32_t choose_stack_size(const struct event_set *events,
				  const struct sampling_options *options, size_t ring_size)
{
	bool is_slow = events->nr == 1 && is_clock(events->list) &&
		       !perf_plan_samples_switches(events) &&
		       events->list->hw.irq_period >= SLOW_PERIOD_NS;
	size_t size = ring_size / (is_slow ? SLOW_SAMPLES_IN_RING : FAST_SAMPLES_IN_RING);

	if (options->stack_size > PERF_MAX_STACK_SIZE + 8)
		note("perf_events copies at most 64 KB of a stack");
	size = options->stack_size ?: MAX(size, MIN_STACK_SIZE);
	return MIN(MIN(size, PERF_MAX_STACK_SIZE), ring_size / 2);
}

static bool kernel_accepts(struct perf_event_attr attr)
{
	int fd;

	attr.disabled = 1;
	fd = perf_counter_attr_open(&attr, 0, -1, -1, NULL);
	return fd >= 0 && !close(fd);
}

static struct perf_event_attr common_attr(struct perf_plan *plan,
					  const struct sampling_options *options)
{
	struct perf_event_attr attr = perf_plan_dummy(options);

	/* Linux has it since 6.0. */
	attr.read_format = PERF_FORMAT_LOST;
	plan->counts_losses = kernel_accepts(attr);
	attr.read_format = plan->counts_losses ? PERF_FORMAT_LOST : 0;
	return attr;
}

/* The kernel's chain is asked for beside the stack, since it can lead on past the copy. */
static void ask_for_callers(struct perf_event_attr *attr, const struct perf_plan *plan,
			    enum call_graph how)
{
	if (how == CALL_GRAPH_NONE)
		return;
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_max_stack = MIN(PERF_COUNTER_MAX_FRAMES,
				     read_sysctl("perf_event_max_stack", PERF_COUNTER_MAX_FRAMES));
	if (how == CALL_GRAPH_FP)
		return;
	attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user = UNWINDING_REGS;
	attr->sample_stack_user = plan->stack_size;
}

static void add_request(struct perf_plan *plan, struct perf_request request)
{
	plan->requests = grow_array(plan->requests, plan->nr, sizeof(request));
	plan->requests[plan->nr++] = request;
}

/* For an event that serves the others, and starts and spreads as the @first of them does. */
static void add_helper(struct perf_plan *plan, enum perf_role role, struct perf_event_attr attr,
		       const struct perf_counter_event *first)
{
	attr.inherit = first->hw.inherit;
	attr.disabled = 1;
	attr.enable_on_exec = first->hw.enable_on_exec;
	add_request(plan, (struct perf_request){ role, NULL, attr });
}

/* It is an event apart, so that its losses can be told from those of samples. */
static void add_tracker(struct perf_plan *plan, struct perf_event_attr attr,
			const struct event_set *events)
{
	attr.context_switch = !!event_set_wall_clock(events);
	attr.cgroup = events->has_cgroups;
	attr.comm = 1;
	attr.comm_exec = 1;
	attr.task = 1;
	attr.mmap = 1;
	attr.mmap2 = 1;
	/* Linux has it since 5.12. Without it, the pipeline reads the ID from the file. */
	attr.build_id = 1;
	attr.build_id = kernel_accepts(attr);
	add_helper(plan, ROLE_TRACKER, attr, events->list);
}

bool perf_plan_samples_switches(const struct event_set *events)
{
	const struct perf_counter_event *wall = event_set_wall_clock(events);

	return wall && !wall->hw.exclude_kernel;
}

static void add_switch_stacks(struct perf_plan *plan, struct perf_event_attr attr,
			      const struct event_set *events, enum call_graph how)
{
	attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
	attr.sample_period = 1;
	attr.exclude_kernel = 0;
	attr.exclude_callchain_kernel = !how;
	add_helper(plan, ROLE_SWITCH_STACKS, attr, events->list);
}

static void add_sampler(struct perf_plan *plan, struct perf_event_attr attr,
			const struct perf_counter_event *event)
{
	attr.exclude_kernel = 0;
	attr.freq = event->hw.freq;
	attr.sample_period = event->hw.irq_period;
	attr.enable_on_exec = event->hw.enable_on_exec;
	add_request(plan, (struct perf_request){ ROLE_SAMPLER, event, attr });
}

/* Gives the clock that was added last a faster twin, if the ring and the kernel can take one. */
static void add_fast_clock(struct perf_plan *plan, size_t ring_size, uint64_t max_rate)
{
	struct perf_request *usual = &plan->requests[plan->nr - 1], fast = *usual;
	uint64_t period = RING_TIME_NS * (plan->stack_size + SAMPLE_SIZE) / ring_size;

	period = MAX(MAX(period, FAST_PERIOD_NS), 2 * NSEC_PER_SEC / max_rate);
	if (period > usual->attr.sample_period / 2)
		return;
	usual->role = ROLE_USUAL_CLOCK;
	fast.role = ROLE_FAST_CLOCK;
	fast.attr.sample_period = period;
	fast.attr.enable_on_exec = 0;
	add_request(plan, fast);
}

void perf_plan_make(struct perf_plan *plan, const struct event_set *events,
		    const struct sampling_options *options, size_t ring_size)
{
	uint64_t max_rate = read_sysctl(MAX_RATE_SYSCTL, UINT64_MAX);
	const struct perf_counter_event *first = events->list;
	struct perf_event_attr attr = common_attr(plan, options);

	if (options->frequency > max_rate)
		die("-F is above kernel." MAX_RATE_SYSCTL ", which is %" PRIu64, max_rate);
	if (options->call_graph == CALL_GRAPH_DWARF)
		plan->stack_size = choose_stack_size(events, options, ring_size);
	if (events->tracks)
		add_tracker(plan, attr, events);

	attr.sample_type |= events->has_cgroups ? PERF_SAMPLE_CGROUP : 0;
	ask_for_callers(&attr, plan, options->call_graph);
	/* All switches are in the scheduler. The place in the program says more. */
	if (!options->call_graph && perf_plan_samples_switches(events)) {
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
		attr.sample_max_stack = 1;
	}
	events_init(&plan->layout, 1);
	plan->layout.list->attr = attr;
	for (size_t i = 0; i < events->nr; i++) {
		add_sampler(plan, attr, &first[i]);
		if (!i && events->tracks && is_clock(first) && first->hw.inherit &&
		    (events->nr == 1 || leads_group(&first[1])) && !options->period &&
		    !options->frequency)
			add_fast_clock(plan, ring_size, max_rate);
	}
	if (perf_plan_samples_switches(events))
		add_switch_stacks(plan, attr, events, options->call_graph);
}

void perf_plan_free(struct perf_plan *plan)
{
	free(plan->requests);
	events_free(&plan->layout);
}
