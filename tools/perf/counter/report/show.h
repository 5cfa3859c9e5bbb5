/* SPDX-License-Identifier: GPL-2.0 */
/* What tables, comparisons and flame graphs all show in the same way. */
#ifndef REPORT_SHOW_H
#define REPORT_SHOW_H

#include <stdio.h>

#include "report/profile.h"
#include "util/json.h"

#define INLINED_MARK	" (inlined)"
#define STAND_IN_TEXT	"modelled by the emulator: a stand-in, not a measurement"

/* A longer cell pushes the rest of its own line aside, and no other. */
#define MAX_COLUMN_WIDTH	40

/* A longer name loses template arguments. */
#define NAME_WIDTH	60

int show_function(FILE *out, const char *name, bool inlined, bool in_full);
void show_event(FILE *out, const char *prefix, const struct event_profile *event);
json_t *json_of_event(const struct event_profile *event);
json_t *json_percent(double percent);

static inline json_t *json_count(uint64_t count)
{
	return count > INT64_MAX ? json_real(count) : json_integer(count);
}

#endif /* REPORT_SHOW_H */
