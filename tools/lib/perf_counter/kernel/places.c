// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Where an event outside the core is opened: on which PMUs, and through which CPUs. */
#include <stdio.h>
#include <stdlib.h>

#include "kernel/encoding.h"
#include "kernel/pmus.h"

struct search {
	const struct perf_counter_event	*event;
	char				sort[NAME_BYTES];
	struct perf_counter_place	*places;
	int				nr;
};

static bool is_named_by_config(const struct search *search, const char *pmu)
{
	return libpc_pmu_type(pmu) == (long long)(search->event->hw.config & PERF_COUNTER_ID_MASK);
}

static int find_sort(const char *pmu, void *arg)
{
	struct search *search = arg;

	if (!is_named_by_config(search, pmu) || !libpc_pmu_is_uncore(pmu))
		return 0;
	if (encoding_of(search->event)->all_pmus)
		libpc_pmu_sort(pmu, search->sort);
	else
		snprintf(search->sort, sizeof(search->sort), "%s", pmu);
	return 1;
}

static int add_place(struct search *search, __u32 type, int cpu)
{
	struct perf_counter_place *place;

	place = reallocarray(search->places, search->nr + 1, sizeof(*place));
	if (!place)
		return -ENOMEM;
	search->places = place;
	place += search->nr++;
	*place = (struct perf_counter_place){ *search->event, cpu };
	libpc_set_other_pmu(&place->event, type)->all_pmus = false;
	return 0;
}

static int add_places(const char *pmu, void *arg)
{
	struct search *search = arg;
	char cpus[PAGE_BYTES], *rest = cpus;
	int result = 0;

	if (!libpc_pmu_matches(pmu, search->sort) ||
	    !libpc_pmu_read(pmu, ".", "cpumask", cpus, sizeof(cpus)))
		return 0;
	while (rest && !result) {
		int first = 0, last = 0;
		int nr = sscanf(strsep(&rest, ","), "%d-%d", &first, &last);

		for (int cpu = first; nr > 0 && !result && cpu <= (nr > 1 ? last : first); cpu++)
			result = add_place(search, libpc_pmu_type(pmu), cpu);
	}
	return result;
}

int perf_counter_event_places(const struct perf_counter_event *event,
			      struct perf_counter_place **places, struct perf_counter_error *error)
{
	struct search search = { .event = event };

	*places = NULL;
	if (event->flags & PERF_COUNTER_UNCORE && libpc_each_pmu(find_sort, &search) &&
	    libpc_each_pmu(add_places, &search)) {
		free(search.places);
		return libpc_no_memory(error);
	}
	*places = search.places;
	return search.nr ?: libpc_fail(error, ENOENT,
				       "cannot count %.*s: its PMU names no CPU to count through; see its cpumask in %s",
				       (int)sizeof(event->name), event->name, PMUS_DIR);
}
