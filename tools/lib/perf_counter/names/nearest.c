// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <stdio.h>
#include <sys/param.h>

#include "internal.h"
#include "names/generic.h"
#include "names/nearest.h"

/* A name that needs so many edits is no help, and slow to find. */
#define FAR_OFF	8

struct nearest {
	const char	*wanted;
	unsigned int	distance;
	char		name[NAME_BYTES];
};

/*
 * Insertions, deletions, changes and swaps of neighbours, by three rolling rows.
 * It gives up once the distance is sure to reach @limit.
 */
static unsigned int edit_distance(const char *a, const char *b, unsigned int limit)
{
	size_t a_length = strlen(a), b_length = strnlen(b, NAME_BYTES - 1);
	unsigned int rows[3][NAME_BYTES];

	if (MAX(a_length, b_length) - MIN(a_length, b_length) >= limit)
		return limit;
	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		unsigned int *row = rows[i % 3], *above = rows[(i - 1) % 3], least = i;

		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			row[j] = MIN(MIN(above[j], row[j - 1]) + 1,
				     above[j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
			if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
			    fold(a[i - 2]) == fold(b[j - 1]))
				row[j] = MIN(row[j], rows[(i - 2) % 3][j - 2] + 1);
			least = MIN(least, row[j]);
		}
		if (least >= limit)
			return limit;
	}
	return rows[a_length % 3][b_length];
}

static void consider(struct nearest *nearest, const char *name)
{
	unsigned int distance = edit_distance(nearest->wanted, name, nearest->distance);

	/* "instr" and "sched_switch" are near to what they are a part of. */
	if (strlen(nearest->wanted) >= 3 && strcasestr(name, nearest->wanted))
		distance = MIN(distance, 2);
	if (distance < nearest->distance) {
		nearest->distance = distance;
		snprintf(nearest->name, sizeof(nearest->name), "%s", name);
	}
}

static int consider_listed(const struct perf_counter_event_info *info, void *nearest)
{
	consider(nearest, info->name);
	return 0;
}

int libpc_unknown_name(const char *name, struct perf_counter_error *error)
{
	struct nearest nearest = { .wanted = name, .distance = FAR_OFF };

	for (const struct generic_event *event = libpc_generic_events; event->name; event++) {
		consider(&nearest, event->name);
		if (event->alias)
			consider(&nearest, event->alias);
	}
	if (error && nearest.distance > 1)
		perf_counter_list(PERF_COUNTER_KIND_MODEL | PERF_COUNTER_KIND_PMU |
				  PERF_COUNTER_KIND_TRACEPOINT, consider_listed, &nearest);

	if (!nearest.name[0])
		return libpc_fail(error, ENOENT,
				  "no event is called '%s'; 'perf-counter list' shows them all",
				  name);
	return libpc_fail(error, ENOENT,
			  "no event is called '%s'; the nearest is '%s', and 'perf-counter list' shows them all",
			  name, nearest.name);
}
