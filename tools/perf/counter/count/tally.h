/* SPDX-License-Identifier: GPL-2.0 */
/* What one event counted in one run, summed over threads or CPUs. */
#ifndef STAT_TALLY_H
#define STAT_TALLY_H

#include <stdbool.h>
#include <stdint.h>
#include <perf_counter/group.h>

struct tally {
	uint64_t	count;		/* scaled up, where it took turns */
	uint64_t	unscaled;
	uint64_t	enabled, running;
	unsigned int	counters;	/* that were added */
	bool		error_state, never_enabled;
	bool		gone;		/* a thread took its times with it */
};

/* Each thread or CPU takes its own turns, so each is scaled before it is added. */
static inline void tally_add(struct tally *tally, uint64_t count, uint64_t enabled,
			     uint64_t running)
{
	struct perf_counter_values values = { 1, enabled, running, { count } };

	perf_counter_values_scale(&values);
	tally->count += values.count[0];
	tally->unscaled += count;
	tally->enabled += enabled;
	tally->running += running;
	tally->counters++;
}

#endif /* STAT_TALLY_H */
