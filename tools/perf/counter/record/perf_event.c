// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <perf_counter/group.h>
#include <stdlib.h>

#include "../../../lib/perf_counter/kernel/perf_config.h"
#include "record/perf_event.h"
#include "util/util.h"

static bool try_group(struct perf_counter_event *events, size_t nr, const struct site *site,
		      struct perf_counter_error *error)
{
	struct perf_counter_event *copies = xcalloc(nr, sizeof(*copies));
	struct perf_counter_group *group;

	for (size_t i = 0; i < nr; i++) {
		copies[i] = events[i];
		copies[i].hw.id = 0;
		copies[i].hw.disabled = !i;
	}
	group = perf_counter_group_attach(copies, nr, site->pid, site->cpu, error);
	for (size_t i = 0; group && i < nr; i++) {
		uint16_t id = events[i].hw.id;

		events[i] = *perf_counter_group_event(group, i);
		events[i].hw.id = id;
	}
	perf_counter_group_close(group);
	free(copies);
	return group;
}

/* A thread may have gone, and a CPU may be of the other kind or offline. */
static bool other_site_may_do(const struct site *site, int code)
{
	return code == ESRCH || (site->cpu >= 0 && (code == ENOENT || site->offline));
}

bool perf_events_try(struct event_set *events, const struct target *target,
		     struct perf_counter_error *error)
{
	for (size_t first = 0, end; first < events->nr; first = end) {
		const struct site *site = target->sites;

		for (end = first + 1; end < events->nr && !leads_group(&events->list[end]);)
			end++;
		while (!try_group(&events->list[first], end - first, site, error)) {
			if (!other_site_may_do(site, error->code) ||
			    ++site == target->sites + target->nr_sites)
				return false;
		}
	}
	return true;
}

void perf_event_describe(struct perf_event_attr *attr, const struct perf_counter_event *event)
{
	const struct perf_counter_hw_event *hw = &event->hw;
	bool is_scheduler;

	libpc_perf_config(hw->config, attr);
	is_scheduler = attr->type == PERF_TYPE_SOFTWARE &&
		       (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
			attr->config == PERF_COUNT_SW_CPU_MIGRATIONS);
	attr->pinned = hw->pinned;
	attr->exclusive = hw->exclusive;
	attr->exclude_user = hw->exclude_user && !is_scheduler;
	attr->exclude_kernel = hw->exclude_kernel && !is_scheduler;
}
