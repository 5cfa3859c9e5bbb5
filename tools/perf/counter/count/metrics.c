// SPDX-License-Identifier: GPL-2.0
#include "count/metrics.h"
#include "util/util.h"

#define HW(id)	PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_HARDWARE, PERF_COUNTER_HW_##id)

/* The units are perf's, for the sake of programs that read its output. */
static const struct ratio {
	__u64		numerator, denominator;
	const char	*unit;
	bool		percent;
} ratios[] = {
	{ HW(INSTRUCTIONS),	HW(CPU_CYCLES),			"insn per cycle",	false },
	{ HW(BRANCH_MISSES),	HW(BRANCH_INSTRUCTIONS),	"of all branches",	true },
	{ HW(CACHE_MISSES),	HW(CACHE_REFERENCES),		"of all cache refs",	true },
};

static double count_of(const struct counters *counters, size_t event, size_t column)
{
	const struct result *result = result_of(counters, event, column);

	return result->outcome == COUNTED ? result->count.mean : 0;
}

/* The count of @config in the same modes as @like, or 0. */
static double find_count(const struct counters *counters, size_t column, __u64 config,
			 const struct perf_counter_hw_event *like)
{
	for (size_t i = 0; i < counters->nr_events; i++) {
		const struct perf_counter_hw_event *hw = &counters->events[i].hw;

		if (hw->config == config && hw->exclude_user == like->exclude_user &&
		    hw->exclude_kernel == like->exclude_kernel &&
		    hw->exclude_irq == like->exclude_irq)
			return count_of(counters, i, column);
	}
	return 0;
}

static double find_clock(const struct counters *counters, size_t column)
{
	for (size_t i = 0; i < counters->nr_events; i++)
		if (is_clock(&counters->events[i]))
			return count_of(counters, i, column);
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

struct metric metric_of(const struct counters *counters, size_t event, size_t column,
			double elapsed_ns)
{
	const struct perf_counter_hw_event *hw = &counters->events[event].hw;
	double count = count_of(counters, event, column), base;

	if (result_of(counters, event, column)->outcome != COUNTED || !elapsed_ns)
		return (struct metric){};
	if (is_clock(&counters->events[event]))
		return (struct metric){ "CPUs utilized", count / elapsed_ns, 3, false };

	for (const struct ratio *ratio = ratios; ratio < ratios + ARRAY_SIZE(ratios); ratio++) {
		if (hw->config != ratio->numerator)
			continue;
		base = find_count(counters, column, ratio->denominator, hw);
		if (ratio->percent)
			base /= 100;
		if (base)
			return (struct metric){ ratio->unit, count / base, 2, ratio->percent };
	}

	base = find_clock(counters, column);
	if (!base)
		return (struct metric){};
	if (hw->config == HW(CPU_CYCLES))
		return (struct metric){ "GHz", count / base, 3, false };
	return rate(count / base * NSEC_PER_SEC);
}
