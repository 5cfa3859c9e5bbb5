// SPDX-License-Identifier: GPL-2.0
#include <linux/nospec.h>

#include "core/refuse.h"
#include "hw/claim.h"
#include "source/pmu.h"
#include "source/source.h"
#include "source/tracepoint.h"

struct source {
	int (*open)(struct perf_counter *counter, bool on_thread, enum perf_counter_reason *why);
	void (*close)(struct perf_counter *counter);
	/* The hooks that an instance needs, on a thread and on a CPU */
	struct static_key_false_deferred *thread_key, *cpu_key;
};

static int open_clock(struct perf_counter *counter, bool on_thread, enum perf_counter_reason *why)
{
	if ((counter->event.config & PERF_COUNTER_ID_MASK) != PERF_COUNTER_SW_WALL_CLOCK)
		return 0;
	if (!on_thread)
		return perf_counter_refuse(why, PERF_COUNTER_REASON_NEEDS_THREAD);

	counter->original.counts_waits = true;
	counter->hooks |= HOOK_WAIT;
	/* Only a sample tells a sleep from a wait for a CPU. */
	if (counter->event.irq_period)
		counter->source.key = &perf_counter_wakeups;
	return 0;
}

static const struct source sources[NR_SOURCES] = {
	[SOURCE_PMU] = {
		.open		= perf_counter_open_pmu,
		.close		= perf_counter_unclaim,
	},
	/* Clocks follow from the time of their context. */
	[SOURCE_CLOCK] = {
		.open		= open_clock,
	},
	[SOURCE_TIMER] = {
		.open		= open_clock,
	},
	[SOURCE_FAULTS] = {
		.thread_key	= &perf_counter_faults,
		.cpu_key	= &perf_counter_faults,
	},
	[SOURCE_MINOR_FAULTS] = {
		.thread_key	= &perf_counter_faults_done,
		.cpu_key	= &perf_counter_faults_done,
	},
	[SOURCE_MAJOR_FAULTS] = {
		.thread_key	= &perf_counter_faults_done,
		.cpu_key	= &perf_counter_faults_done,
	},
	/* A thread's switches and migrations come with the loading of its context. */
	[SOURCE_SWITCHES] = {
		.cpu_key	= &perf_counter_cpu_switches,
	},
	[SOURCE_MIGRATIONS] = {
		.cpu_key	= &perf_counter_cpu_switches,
	},
#ifdef CONFIG_EVENT_TRACING
	[SOURCE_TRACEPOINT] = {
		.open		= perf_counter_open_tracepoint,
		.close		= perf_counter_close_tracepoint,
	},
#endif
};

static const u8 software_sources[PERF_COUNTER_SW_MAX] = {
	[PERF_COUNTER_SW_CPU_CLOCK]		= SOURCE_CLOCK,
	[PERF_COUNTER_SW_TASK_CLOCK]		= SOURCE_CLOCK,
	[PERF_COUNTER_SW_WALL_CLOCK]		= SOURCE_CLOCK,
	[PERF_COUNTER_SW_PAGE_FAULTS]		= SOURCE_FAULTS,
	[PERF_COUNTER_SW_PAGE_FAULTS_MIN]	= SOURCE_MINOR_FAULTS,
	[PERF_COUNTER_SW_PAGE_FAULTS_MAJ]	= SOURCE_MAJOR_FAULTS,
	[PERF_COUNTER_SW_CONTEXT_SWITCHES]	= SOURCE_SWITCHES,
	[PERF_COUNTER_SW_CPU_MIGRATIONS]	= SOURCE_MIGRATIONS,
};

static int source_of(const struct perf_counter_hw_event *event, enum perf_counter_reason *why)
{
	u64 id = event->config & PERF_COUNTER_ID_MASK;
	int source;

	switch (perf_counter_event_type(event)) {
	case PERF_COUNTER_TYPE_HARDWARE:
		return SOURCE_PMU;
	case PERF_COUNTER_TYPE_SOFTWARE:
		if (id >= PERF_COUNTER_SW_MAX)
			break;
		source = software_sources[array_index_nospec((u32)id, PERF_COUNTER_SW_MAX)];
		return source == SOURCE_CLOCK && event->irq_period ? SOURCE_TIMER : source;
	case PERF_COUNTER_TYPE_TRACEPOINT:
		if (IS_ENABLED(CONFIG_EVENT_TRACING))
			return SOURCE_TRACEPOINT;
		return perf_counter_refuse(why, PERF_COUNTER_REASON_NO_SUCH_TRACEPOINT);
	}
	return perf_counter_refuse(why, PERF_COUNTER_REASON_UNKNOWN_EVENT);
}

static void use_key(struct static_key_false_deferred *key, bool on)
{
	if (on)
		static_branch_deferred_inc(key);
	else
		static_branch_slow_dec_deferred(key);
}

static inline void use_hooks(struct perf_counter *counter, bool on)
{
	if (counter->source.key)
		use_key(counter->source.key, on);
	if (!counter->hooks && !counter->event.irq_period)
		return;

	if (counter->event.exclude_irq)
		use_key(&perf_counter_irqs, on);
	if (counter->event.freq && !is_clock(&counter->original))
		use_key(&perf_counter_frequencies, on);
	if (counter->event.block || counter->event.signal_self ||
	    (counter->event.stack_size && counter->original.source == SOURCE_TRACEPOINT))
		use_key(&perf_counter_user_work, on);
	if (counter->event.track)
		use_key(&perf_counter_tracking, on);
}

int perf_counter_open_source(struct perf_counter *counter, bool on_thread,
			     enum perf_counter_reason *why)
{
	int index = source_of(&counter->event, why);
	const struct source *source;
	int err;

	if (index < 0)
		return index;

	source = &sources[index];
	counter->original.source = index;
	counter->source.key = on_thread ? source->thread_key : source->cpu_key;
	err = source->open ? source->open(counter, on_thread, why) : 0;
	if (!err)
		use_hooks(counter, true);
	return err;
}

void perf_counter_close_source(struct perf_counter *counter)
{
	const struct source *source = &sources[counter->original.source];

	use_hooks(counter, false);
	if (source->close)
		source->close(counter);
}
