// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "record/perf_merge.h"
#include "record/priority.h"
#include "util/util.h"

static void add_rings(struct perf_merge *merge, const struct target *cpus, size_t per_cpu)
{
	merge->rings = xcalloc(per_cpu * cpus->nr_sites, sizeof(*merge->rings));
	for (size_t i = 0; i < cpus->nr_sites; i++) {
		if (!cpus->sites[i].offline)
			merge->rings[merge->nr++].cpu = cpus->sites[i].cpu;
	}
	for (merge->nr_cpus = merge->nr; merge->nr < per_cpu * merge->nr_cpus; merge->nr++)
		merge->rings[merge->nr].cpu = merge->rings[merge->nr - merge->nr_cpus].cpu;
}

/* Maps all or none. Return: 0, or an errno value. */
static int map_rings(struct perf_merge *merge, const struct perf_event_attr *attr, size_t size)
{
	for (size_t i = 0; i < merge->nr; i++) {
		int code = perf_ring_map(&merge->rings[i], *attr, size);

		if (!code)
			continue;
		while (i--)
			perf_ring_unmap(&merge->rings[i]);
		return code;
	}
	return 0;
}

void perf_merge_map(struct perf_merge *merge, const struct sampling_options *options,
		    size_t per_cpu)
{
	const struct perf_event_attr attr = perf_plan_dummy(options);
	struct target all = { .all_cpus = true };
	size_t size;
	int code;

	if (!target_is_cpus(&options->target))
		target_resolve(&all, 0);
	add_rings(merge, all.nr_sites ? &all : &options->target, per_cpu);
	target_free(&all);

	/* Only the kernel knows how much of the allowance the user's other programs hold. */
	size = perf_plan_ring_size(options, merge->nr);
	while ((code = map_rings(merge, &attr, size)) && (code == EPERM || code == ENOMEM) &&
	       !options->pages && size > (size_t)getpagesize())
		size /= 2;
	if (code == EPERM)
		die("%zu rings of %zu KiB pass the limit on locked memory; %s", merge->nr,
		    size / 1024,
		    "use a smaller -m, or raise 'ulimit -l' or kernel.perf_event_mlock_kb");
	if (code)
		die("cannot have a ring of %zu KiB for each CPU: %s", size / 1024, strerror(code));
}

void perf_merge_start(struct perf_merge *merge, const struct events *layout)
{
	priority_raise();
	for (size_t i = 0; i < merge->nr; i++)
		perf_ring_start(&merge->rings[i], layout);
}

uint64_t perf_merge_latest(struct perf_merge *merge)
{
	uint64_t latest = 0;

	for (size_t i = 0; i < merge->nr; i++) {
		perf_ring_fill(&merge->rings[i]);
		latest = MAX(latest, merge->rings[i].latest);
	}
	return latest;
}

static struct perf_ring *ring_with_oldest(const struct perf_merge *merge)
{
	struct perf_ring *oldest = NULL;

	for (struct perf_ring *ring = merge->rings; ring < merge->rings + merge->nr; ring++) {
		if (perf_ring_has_record(ring) && (!oldest || ring->next_time < oldest->next_time))
			oldest = ring;
	}
	return oldest;
}

void perf_merge_deliver(struct perf_merge *merge, uint64_t until, struct perf_records *records)
{
	struct perf_ring *ring;

	for (size_t i = 0; i < merge->nr; i++)
		perf_ring_fill(&merge->rings[i]);
	while ((ring = ring_with_oldest(merge)) && ring->next_time <= until) {
		perf_records_add(records, perf_ring_take(ring), ring->next_time, ring->cpu);
		perf_ring_fill(ring);
	}
}

void perf_merge_free(struct perf_merge *merge)
{
	for (size_t i = 0; i < merge->nr; i++) {
		perf_ring_stop(&merge->rings[i]);
		perf_ring_unmap(&merge->rings[i]);
	}
	free(merge->rings);
}
