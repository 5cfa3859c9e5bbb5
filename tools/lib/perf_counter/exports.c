// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* What the headers have inline or as a macro, as functions for other languages. */
#include "internal.h"

int exported_read(const struct perf_counter_group *group, __u64 *count)
	__asm__("perf_counter_read");
void exported_mark_begin(const char *name) __asm__("perf_counter_mark_begin");
void exported_mark_end(const char *name) __asm__("perf_counter_mark_end");

int exported_read(const struct perf_counter_group *group, __u64 *count)
{
	return perf_counter_read(group, count);
}

void exported_mark_begin(const char *name)
{
	perf_counter_mark_begin(name);
}

void exported_mark_end(const char *name)
{
	perf_counter_mark_end(name);
}

void (perf_counter_region_begin)(struct perf_counter_region *region,
				 const struct perf_counter_group *group)
{
	perf_counter_region_begin(region, group);
}
