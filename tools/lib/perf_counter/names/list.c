// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* The events that this machine has, from all sources of names. */
#include <stdio.h>

#include "kernel/encoding.h"
#include "kernel/open.h"
#include "kernel/pmus.h"
#include "names/generic.h"
#include "names/other_pmu.h"
#include "names/pfm.h"
#include "names/raw.h"
#include "names/tracefs.h"
#include "names/vendor.h"

struct listing {
	perf_counter_list_fn	*visit;
	void			*arg;
	const char		*pmu;
};

static unsigned int kind_of(const struct perf_counter_event *event)
{
	if (event->flags & PERF_COUNTER_TOOL)
		return PERF_COUNTER_KIND_TOOL;
	return uses_pmu(event->hw.config) ? PERF_COUNTER_KIND_HARDWARE : PERF_COUNTER_KIND_SOFTWARE;
}

static int offer(const struct listing *listing, struct perf_counter_event_info info,
		 const struct perf_counter_event *event)
{
	info.flags = (event->flags & ~HAS_ENCODING) | libpc_config_flags(event->hw.config);
	return listing->visit(&info, listing->arg);
}

static int list_generic(const struct listing *listing, int backend, unsigned int kinds)
{
	int result = 0;

	for (const struct generic_event *generic = libpc_generic_events; !result && generic->name;
	     generic++) {
		struct perf_counter_event event = {};
		struct perf_counter_event_info info = {
			.name = generic->name,
			.alias = generic->alias,
			.description = generic->description,
		};

		libpc_generic_find(generic->name, &event);
		info.kind = kind_of(&event);
		if (kinds & info.kind &&
		    (!uses_pmu(generic->config) || libpc_has_event(backend, generic->config)))
			result = offer(listing, info, &event);
	}
	return result;
}

static int offer_of_core(const struct listing *listing, struct perf_counter_event_info info,
			 struct perf_counter_event *event)
{
	if (perf_counter_event_backend(event, NULL) != perf_counter_backend(NULL))
		event->flags |= PERF_COUNTER_VIA_PERF_EVENTS;
	return offer(listing, info, event);
}

/*
 * Only what parses is listed, which leaves out the PMUs that this machine lacks. A server has
 * thousands of events outside the core, so there the first of a PMU stands for the next.
 */
static int list_vendor(const struct listing *listing, bool has_core)
{
	size_t nr;
	const struct vendor_event *events = libpc_vendor_events(&nr);
	struct perf_counter_event outside = {};
	const char *last_pmu = "";
	bool has_pmu = false;
	int result = 0;

	for (size_t i = 0; !result && i < nr; i++) {
		const struct perf_counter_event_info info = {
			.name = events[i].name,
			.description = events[i].description,
			.kind = PERF_COUNTER_KIND_MODEL,
		};
		struct perf_counter_event event = {};

		if (i && !strcmp(events[i - 1].name, info.name))
			continue;
		if (libpc_find_kind(events[i].pmu) != NR_KINDS) {
			if (has_core && !libpc_core_find(info.name, &event, NULL))
				result = offer_of_core(listing, info, &event);
			continue;
		}
		if (strcmp(events[i].pmu, last_pmu))
			has_pmu = !libpc_pmu_find(info.name, &outside, NULL);
		last_pmu = events[i].pmu;
		result = has_pmu ? offer(listing, info, &outside) : 0;
	}
	return result;
}

static int offer_pmu_event(const char *name, void *arg)
{
	const struct listing *listing = arg;
	char whole[2 * NAME_BYTES], terms[NAME_BYTES];
	struct perf_counter_event_info info = { .name = whole, .kind = PERF_COUNTER_KIND_PMU };
	int kind = libpc_find_kind(listing->pmu);
	struct perf_counter_event event = {};

	snprintf(whole, sizeof(whole), "%s/%s/", listing->pmu, name);
	snprintf(terms, sizeof(terms), "%s", name);
	if (kind == NR_KINDS)
		return libpc_pmu_terms(listing->pmu, terms, &event, NULL) ? 0 :
		       offer(listing, info, &event);

	/* The core's generic events have been listed as such. */
	if (!libpc_generic_find(name, &event) || libpc_core_terms(kind, terms, &event, NULL))
		return 0;
	return offer_of_core(listing, info, &event);
}

struct sorts {
	struct listing	listing;
	char		last[NAME_BYTES];
};

/* The PMUs of one sort have the same events, and come one after another. */
static int list_pmu(const char *pmu, void *arg)
{
	struct sorts *sorts = arg;
	char sort[NAME_BYTES];

	libpc_pmu_sort(pmu, sort);
	if (!strcmp(sort, sorts->last))
		return 0;
	sorts->listing.pmu = strcpy(sorts->last, sort);
	return libpc_each_pmu_event(pmu, offer_pmu_event, &sorts->listing);
}

static int list_model(const struct listing *listing, int backend)
{
	bool has_core = libpc_has_event(backend, HW_CONFIG(CPU_CYCLES));

	return list_vendor(listing, has_core) ?:
	       has_core ? libpc_model_list(listing->visit, listing->arg) : 0;
}

int perf_counter_list(unsigned int kinds, perf_counter_list_fn *visit, void *arg)
{
	const struct listing listing = { .visit = visit, .arg = arg };
	int backend = perf_counter_backend(NULL);
	int result = backend < 0 ? backend : list_generic(&listing, backend, kinds);

	if (!result && kinds & PERF_COUNTER_KIND_PMU)
		result = libpc_each_pmu(list_pmu, &(struct sorts){ .listing = listing });
	if (!result && kinds & PERF_COUNTER_KIND_MODEL)
		result = list_model(&listing, backend);
	if (!result && kinds & PERF_COUNTER_KIND_TRACEPOINT)
		result = libpc_tracepoint_list(visit, arg);
	return result;
}

int perf_counter_check_model_names(struct perf_counter_error *error)
{
	const char *advice;
	size_t nr;

	libpc_vendor_events(&nr);
	advice = nr ? NULL : libpc_model_advice();
	if (!advice)
		return 0;
	return libpc_fail(error, ENOENT,
			  "no list of events for %.32s is installed, and %s, or give an event as its raw code from the vendor's manual, such as r01c4 or cpu/event=0xc4,umask=1/",
			  perf_counter_cpu_id(), advice);
}
