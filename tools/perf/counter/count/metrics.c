// SPDX-License-Identifier: GPL-2.0
#include "count/metrics.h"
#include "util/util.h"

#define HW(id)	PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_HARDWARE, PERF_COUNTER_HW_##id)
#define LOADS(cache, result)								\
	PERF_COUNTER_HW_CACHE(PERF_COUNTER_CACHE_##cache, PERF_COUNTER_CACHE_OP_READ,	\
			      PERF_COUNTER_CACHE_RESULT_##result)

/* A clock also runs on the other kinds of core, and stands still while the uncore counts. */
#define UNRELATED_TO_CLOCK	(PERF_COUNTER_SOME_CORES | PERF_COUNTER_UNCORE | PERF_COUNTER_TOOL)

/* The units are perf's, for the sake of programs that read its output. */
static const struct ratio {
	__u64		numerator, denominator;
	const char	*unit;
	bool		percent;
} ratios[] = {
	{ HW(INSTRUCTIONS), HW(CPU_CYCLES), "insn per cycle", false },
	{ HW(BRANCH_MISSES), HW(BRANCH_INSTRUCTIONS), "of all branches", true },
	{ HW(CACHE_MISSES), HW(CACHE_REFERENCES), "of all cache refs", true },
	{ HW(STALLED_CYCLES_FRONTEND), HW(CPU_CYCLES), "frontend cycles idle", true },
	{ HW(STALLED_CYCLES_BACKEND), HW(CPU_CYCLES), "backend cycles idle", true },
	{ LOADS(L1D, MISS), LOADS(L1D, ACCESS), "of all L1-dcache accesses", true },
	{ LOADS(L1I, MISS), LOADS(L1I, ACCESS), "of all L1-icache accesses", true },
	{ LOADS(LL, MISS), LOADS(LL, ACCESS), "of all LL-cache accesses", true },
	{ LOADS(DTLB, MISS), LOADS(DTLB, ACCESS), "of all dTLB cache accesses", true },
	{ LOADS(ITLB, MISS), LOADS(ITLB, ACCESS), "of all iTLB cache accesses", true },
};

static double count_of(const struct sheet *sheet, size_t event)
{
	return sheet->results[event].outcome == COUNTED ? sheet->results[event].count.mean : 0;
}

/* The count of @config in the same modes and cgroup, and on the same cores, as @event; or 0. */
static double find_count(const struct event_list *events, const struct sheet *sheet, __u64 config,
			 size_t event)
{
	const struct perf_counter_event *other = &events->at[event];
	const struct perf_counter_hw_event *like = &other->hw;
	size_t first = events_block_start(events, event);

	for (size_t i = first; i < first + events_block_size(events); i++) {
		const struct perf_counter_hw_event *hw = &events->at[i].hw;

		if (hw->config == config && hw->exclude_user == like->exclude_user &&
		    hw->exclude_kernel == like->exclude_kernel &&
		    hw->exclude_irq == like->exclude_irq &&
		    hw->exclude_host == like->exclude_host &&
		    same_cgroup(events->cgroups[i], events->cgroups[event]) &&
		    core_kinds_of(&events->at[i]) == core_kinds_of(other))
			return count_of(sheet, i);
	}
	return 0;
}

static bool is_wall_clock(const struct perf_counter_event *event)
{
	return event->hw.config ==
	       PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_SOFTWARE, PERF_COUNTER_SW_WALL_CLOCK);
}

static double find_clock(const struct event_list *events, const struct sheet *sheet, size_t event)
{
	size_t first = events_block_start(events, event);

	for (size_t i = first; i < first + events_block_size(events); i++)
		if (is_clock(&events->at[i]) && !is_wall_clock(&events->at[i]) &&
		    same_cgroup(events->cgroups[i], events->cgroups[event]))
			return count_of(sheet, i);
	return 0;
}

static struct metric rate(double per_second)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	size_t unit = 0;

	for (; per_second >= 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		per_second /= 1000;
	return (struct metric){ units[unit], per_second, 3, false };
}

struct metric metric_of(const struct event_list *events, const struct topdown *topdown,
			const struct sheet *sheet, size_t event, double elapsed_ns)
{
	const struct perf_counter_hw_event *hw = &events->at[event].hw;
	size_t first = events_block_start(events, event);
	const struct sheet block = { .results = &sheet->results[first] };
	struct metric share = { .decimals = 1, .percent = true };
	double count = count_of(sheet, event), base;

	if (sheet->results[event].outcome != COUNTED)
		return (struct metric){};
	if (is_wall_clock(&events->at[event])) {
		base = find_clock(events, sheet, event);
		return base && count ? (struct metric){ "on a CPU", 100 * base / count, 2, true } :
				       (struct metric){};
	}
	/* Nothing else tells how long a region took. */
	if (is_clock(&events->at[event]) && (sheet->region || !elapsed_ns))
		return (struct metric){};
	if (is_clock(&events->at[event]))
		return (struct metric){ "CPUs utilized", count / elapsed_ns, 3, false };
	share.unit = topdown_share(topdown, &block, event - first, &share.value);
	if (share.unit)
		return share;

	for (const struct ratio *ratio = ratios; ratio < ratios + ARRAY_SIZE(ratios); ratio++) {
		if (hw->config != ratio->numerator)
			continue;
		base = find_count(events, sheet, ratio->denominator, event);
		if (ratio->percent)
			base /= 100;
		if (base)
			return (struct metric){ ratio->unit, count / base, 2, ratio->percent };
	}

	if (events->at[event].flags & UNRELATED_TO_CLOCK)
		return (struct metric){};
	base = find_clock(events, sheet, event);
	if (!base)
		return (struct metric){};
	if (hw->config == HW(CPU_CYCLES))
		return (struct metric){ "GHz", count / base, 3, false };
	return rate(count / base * NSEC_PER_SEC);
}
