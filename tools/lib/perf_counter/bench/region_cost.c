// SPDX-License-Identifier: GPL-2.0
/*
 * What an empty region costs beside two calls of PAPI_read(), in ticks of the TSC.
 * Under "perf-counter-vm --icount" a tick is an instruction, the kernel's included.
 *
 *	region_cost OUR_NAMES PAPI_NAME...
 *
 * It prints PAPI's cost, ours on perf_counter, and ours through perf_events.
 */
#include <err.h>
#include <papi.h>
#include <stdio.h>
#include <x86intrin.h>
#include <perf_counter/perf_counter.h>

#define RUNS	200

/* The cheapest of many runs. */
#define TICKS(...) ({							\
	unsigned long long least = ~0ULL;				\
									\
	for (int run = 0; run < RUNS; run++) {				\
		unsigned int start = __rdtsc(), ticks;			\
									\
		__VA_ARGS__;						\
		ticks = __rdtsc() - start;				\
		least = ticks < least ? ticks : least;			\
	}								\
	least;								\
})

static void check_papi(int result, const char *what)
{
	if (result < 0)
		errx(1, "PAPI: %s: %s", what, PAPI_strerror(result));
}

static unsigned long long cost_of_papi(char **names)
{
	long long before[PERF_COUNTER_MAX_MEMBERS], after[PERF_COUNTER_MAX_MEMBERS];
	unsigned long long ticks;
	int set = PAPI_NULL;

	check_papi(PAPI_library_init(PAPI_VER_CURRENT), "init");
	check_papi(PAPI_create_eventset(&set), "event set");
	for (; *names; names++)
		check_papi(PAPI_add_named_event(set, *names), *names);
	check_papi(PAPI_start(set), "start");
	ticks = TICKS(PAPI_read(set, before); PAPI_read(set, after));
	check_papi(PAPI_read(set, after), "read");
	check_papi(PAPI_stop(set, after), "stop");
	check_papi(PAPI_cleanup_eventset(set), "cleanup");
	PAPI_shutdown();
	return ticks;
}

static unsigned long long cost_of_ours(const char *names, unsigned int flags)
{
	struct perf_counter_region region;
	struct perf_counter_values values;
	struct perf_counter_group *group;
	struct perf_counter_error error;
	unsigned long long ticks;
	int result;

	group = perf_counter_group_open_with(names, flags, &error);
	if (!group)
		errx(1, "%s", error.message);
	ticks = TICKS(perf_counter_region_begin(&region, group); perf_counter_region_end(&region));
	result = perf_counter_region_values(&region, PERF_COUNTER_SCALED, &values);
	if (result)
		errx(1, "%s", perf_counter_strerror(result));
	perf_counter_group_close(group);
	return ticks;
}

int main(int argc, char **argv)
{
	unsigned long long timing = TICKS();

	if (argc < 3)
		errx(1, "usage: region_cost OUR_NAMES PAPI_NAME...");
	printf("%llu ", cost_of_papi(argv + 2) - timing);
	printf("%llu ", cost_of_ours(argv[1], PERF_COUNTER_ONLY_NATIVE) - timing);
	printf("%llu\n", cost_of_ours(argv[1], PERF_COUNTER_ONLY_PERF_EVENTS) - timing);
	return 0;
}
