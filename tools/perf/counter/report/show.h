/* SPDX-License-Identifier: GPL-2.0 */
/* What tables, comparisons and flame graphs all show in the same way. */
#ifndef REPORT_SHOW_H
#define REPORT_SHOW_H

#include <stdio.h>

#include "report/profile.h"
#include "util/json.h"

#define INLINED_MARK	" (inlined)"

/* A longer cell pushes the rest of its own line aside, and no other. */
#define MAX_COLUMN_WIDTH	40

/* A longer name loses template arguments. */
#define NAME_WIDTH	60

struct amount {
	char text[32];
};

struct amount amount_of(const struct event_profile *event, uint64_t weight);
const char *remark_on_emulation(unsigned int event_flags);
char *advice_on_idle(const struct event_profile *event);
int show_function(FILE *out, const char *name, bool inlined, bool in_full);
void show_event(FILE *out, const char *prefix, const struct event_profile *event);
json_t *json_of_event(const struct event_profile *event);
json_t *json_percent(double percent);

/*
 * Return: the weight that counts as 1 for other viewers. Samples are what people expect,
 * but they say nothing if they weigh differently.
 */
static inline uint64_t unit_of(const struct event_profile *event)
{
	if (event->periods_differ || is_wall_profile(event) || !event->weight)
		return 1;
	return event->weight / event->samples ?: 1;
}

static inline json_t *json_count(uint64_t count)
{
	return count > INT64_MAX ? json_real(count) : json_integer(count);
}

#endif /* REPORT_SHOW_H */
