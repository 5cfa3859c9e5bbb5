// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include "kernel/encoding.h"

struct encoding *libpc_set_other_pmu(struct perf_counter_event *event, __u32 type)
{
	event->hw.config = PERF_COUNTER_CONFIG(TYPE_OTHER_PMU, type);
	event->flags |= PERF_COUNTER_VIA_PERF_EVENTS;
	return edit_encoding(event);
}

static bool same_code(const struct core_code *a, const struct core_code *b)
{
	return a->config == b->config && a->config1 == b->config1;
}

static unsigned int kinds_of_type(enum perf_counter_core_type type)
{
	if (type == PERF_COUNTER_CORE_ANY)
		return ALL_KINDS;
	if (type == PERF_COUNTER_CORE_PERFORMANCE)
		return KIND_BIT(KIND_PERFORMANCE);
	return KIND_BIT(KIND_EFFICIENCY) | (libpc_core_kinds() & KIND_BIT(KIND_LOW_POWER));
}

/* Whether hw.config and hw.core_type can say it all. */
static bool set_core_type(struct perf_counter_event *event, unsigned int kinds,
			  const struct core_code *codes)
{
	for (int kind = 0; kind < NR_KINDS; kind++)
		if (kinds & KIND_BIT(kind) && !same_code(&codes[kind], &codes[first_kind(kinds)]))
			return false;

	if (kinds == kinds_of_type(PERF_COUNTER_CORE_PERFORMANCE))
		event->hw.core_type = PERF_COUNTER_CORE_PERFORMANCE;
	else if (kinds == kinds_of_type(PERF_COUNTER_CORE_EFFICIENCY))
		event->hw.core_type = PERF_COUNTER_CORE_EFFICIENCY;
	return event->hw.core_type || kinds == libpc_core_kinds();
}

static void set_code_of_each_kind(struct perf_counter_event *event, unsigned int kinds,
				  const struct core_code *codes)
{
	struct encoding *encoding = edit_encoding(event);
	bool efficiency = kinds & KIND_BIT(KIND_EFFICIENCY);
	bool low_power = kinds & KIND_BIT(KIND_LOW_POWER);

	encoding->kinds = kinds;
	memcpy(encoding->on, codes, sizeof(encoding->on));
	for (int kind = 0; kind < NR_KINDS; kind++)
		if (kinds & KIND_BIT(kind) && codes[kind].config1)
			event->flags |= PERF_COUNTER_VIA_PERF_EVENTS;

	if ((low_power || libpc_core_kinds() & KIND_BIT(KIND_LOW_POWER)) &&
	    (efficiency != low_power ||
	     (low_power && !same_code(&codes[KIND_EFFICIENCY], &codes[KIND_LOW_POWER]))))
		event->flags |= PERF_COUNTER_VIA_PERF_EVENTS;
}

void libpc_set_codes(struct perf_counter_event *event, unsigned int kinds,
		     const struct core_code *codes)
{
	const struct core_code *first = &codes[kinds ? first_kind(kinds) : 0];

	event->hw.config = first->config;
	event->hw.core_type = PERF_COUNTER_CORE_ANY;
	if (kinds && kinds != libpc_core_kinds())
		event->flags |= PERF_COUNTER_SOME_CORES;
	if (event->flags & HAS_ENCODING) {
		edit_encoding(event)->kinds = 0;
		edit_encoding(event)->on[0].config1 = 0;
	}

	if (kinds && !set_core_type(event, kinds, codes)) {
		set_code_of_each_kind(event, kinds, codes);
	} else if (first->config1) {
		edit_encoding(event)->on[0].config1 = first->config1;
		event->flags |= PERF_COUNTER_VIA_PERF_EVENTS;
	}
}

unsigned int libpc_kinds_of(const struct perf_counter_event *event)
{
	return encoding_of(event)->kinds ?: kinds_of_type(event->hw.core_type);
}

struct core_code libpc_code_on(const struct perf_counter_event *event, int kind)
{
	const struct encoding *encoding = encoding_of(event);

	if (encoding->kinds)
		return encoding->on[kind == ANY_KIND ? first_kind(encoding->kinds) : kind];
	return (struct core_code){ event->hw.config, encoding->on[0].config1 };
}

int perf_counter_event_confine(struct perf_counter_event *event, unsigned int kind)
{
	struct core_code codes[NR_KINDS] = {};

	if (!uses_pmu(event->hw.config) || !perf_counter_core_kind(kind) ||
	    !(libpc_kinds_of(event) & KIND_BIT(kind)))
		return -ENOENT;
	codes[kind] = libpc_code_on(event, kind);
	libpc_set_codes(event, KIND_BIT(kind), codes);
	return 0;
}

const char *perf_counter_event_unit(const struct perf_counter_event *event, double *scale)
{
	const struct encoding *encoding = encoding_of(event);

	*scale = is_of_other_pmu(event) && encoding->pmu.scale ? encoding->pmu.scale : 1;
	return is_of_other_pmu(event) ? encoding->pmu.unit : "";
}
