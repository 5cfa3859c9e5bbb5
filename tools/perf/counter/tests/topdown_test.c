// SPDX-License-Identifier: GPL-2.0
/* The top-down shares of made-up counts, on CPUs that the emulator has no model of. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "count/topdown.h"
#include "test.h"

/* @counts are for the first events, in their order. @wanted is in tenths of a percent. */
static void check(const char *cpu, bool beside_watchdog, const int *counts, const int *wanted)
{
	struct result results[TOPDOWN_KINDS * TOPDOWN_INPUTS] = {};
	const struct sheet sheet = { .results = results };
	struct event_list events = {};
	struct topdown topdown = {};
	int shares = 0;

	context("%s", cpu);
	setenv("PERF_CPUID", cpu, 1);
	topdown_add_events(&topdown, &events, beside_watchdog);
	for (size_t i = 0; i < TOPDOWN_INPUTS; i++)
		results[i].count.mean = counts[i];
	for (size_t i = 0; i < TOPDOWN_INPUTS; i++) {
		double percent;

		if (topdown_share(&topdown, &sheet, i, &percent))
			CHECK_EQ(lround(10 * percent), wanted[shares++]);
	}
	CHECK_EQ(shares, 4);
}

TEST(corrections)
{
	/* Retired, all slots, front end, back end, dropped micro-ops and clears. */
	static const int counts[] = { 400, 1000, 200, 300, 50, 4 };

	check("GenuineIntel-6-6A-6", false, counts, (int []){ 400, 130, 150, 320 });
	check("GenuineIntel-6-8F-8", false, counts, (int []){ 400, 150, 150, 300 });
	check("GenuineIntel-19-1-0", false, counts, (int []){ 400, 100, 200, 300 });
}

TEST(each_of_two_groups_goes_by_its_own_cycles)
{
	/* Retired, issued and cycles; then bubbles, recovery and twice as many cycles. */
	check("GenuineIntel-6-55-4", true, (int []){ 400, 500, 250, 400, 20, 500 },
	      (int []){ 400, 140, 200, 260 });
}
