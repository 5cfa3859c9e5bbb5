// SPDX-License-Identifier: GPL-2.0
/*
 * If a compiler's thread happens to be busy when a JVM exits, the JVM looks again after 10
 * milliseconds, and it always sleeps for one more. Any change can decide that either way.
 */
#include <string.h>
#include <sys/param.h>

#include "gate/functions.h"
#include "gate/jvm.h"

#define LONGEST_WAIT_NS	11100000

/* The waits end no longer than this before the command does. */
#define EXIT_NS		3000000

static bool ran_jvm(const struct items *functions)
{
	for (size_t i = 0; i < functions->nr; i++)
		if (!strcmp(functions->at[i].file, "libjvm.so"))
			return true;
	return false;
}

void jvm_forget_exit_wait(struct benchmark *benchmark, const struct totals *totals)
{
	const struct slice *first = (void *)totals->slices.data, *slice;
	int64_t *of = benchmark->totals.of, wait;
	struct costs before = {};

	if (!ran_jvm(&benchmark->functions))
		return;
	totals_for_each(slice, &totals->slices)
		if (slice->end_ns - first->start_ns < totals->elapsed_ns - EXIT_NS)
			costs_add_rows(&before, slice->rows);
	wait = MIN(of[COST_IDLE_TIME] - before.of[COST_IDLE_TIME], LONGEST_WAIT_NS);
	of[COST_ELAPSED_TIME] -= wait;
	of[COST_IDLE_TIME] -= wait;
	costs_free(&before);
}
