// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "report/show.h"
#include "symbols/demangle.h"
#include "util/quote.h"

/* Return: the number of characters written. */
int show_function(FILE *out, const char *name, bool inlined, bool in_full)
{
	char *shown = shorten_templates(name, in_full ? SIZE_MAX : NAME_WIDTH);
	int len = put_text(out, shown);

	free(shown);
	return len + (inlined ? put_text(out, INLINED_MARK) : 0);
}

/* The lines above a table. */
void show_event(FILE *out, const char *prefix, const struct event_profile *event)
{
	fprintf(out, "# %s%" PRIu64 " samples of ", prefix, event->samples);
	put_text(out, event->name);
	fprintf(out, ", standing for %" PRIu64 " events; %" PRIu64 " lost", event->weight,
		event->lost);
	if (event->lost_weight)
		fprintf(out, ", standing for %" PRIu64 " (%.2f%% of all)", event->lost_weight,
			percent_of(event->lost_weight, event->lost_weight + event->weight));
	fputc('\n', out);

	if (event->flags & EVENT_STAND_IN)
		fputs("# This event is " STAND_IN_TEXT "\n", out);
	if (event->incomplete || (event->with_callers && event->flags & EVENT_UNWOUND))
		fprintf(out, "# %.2f%% of the stacks are incomplete\n",
			percent_of(event->incomplete, event->with_callers));
}

json_t *json_percent(double percent)
{
	return json_real(round(100 * percent) / 100);
}

json_t *json_of_event(const struct event_profile *event)
{
	double incomplete = percent_of(event->incomplete, event->with_callers);
	json_t *json = json_pack("{s:o, s:o, s:o, s:o, s:o, s:b, s:b}",
				 "event", json_text(event->name),
				 "samples", json_count(event->samples),
				 "count", json_count(event->weight),
				 "lost", json_count(event->lost),
				 "lost_count", json_count(event->lost_weight),
				 "modelled", event->flags & EVENT_STAND_IN,
				 "partial", event->flags & EVENT_PARTIAL);

	if (event->with_callers)
		json_object_set_new(json, "incomplete", json_percent(incomplete));
	return json;
}
