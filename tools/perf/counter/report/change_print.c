// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "report/change_print.h"
#include "report/show.h"
#include "report/svg.h"
#include "util/quote.h"
#include "util/util.h"

static bool is_shown(const struct changes *changes, const struct change *change, double min_share)
{
	return (change->total[OLD] || change->total[NEW]) &&
	       fabs(changes_percent(changes, change->total)) >= min_share;
}

static double overall_percent(const struct changes *changes)
{
	return changes_percent(changes, changes_below(changes, &changes->stacks.root));
}

static void print_state(FILE *out, const struct event_profile *event, const char *state)
{
	if (is_wall_profile(event))
		fprintf(out, "%-*s  ", (int)strlen(state_name(STATE_RUNNABLE)), state);
}

void changes_print_text(FILE *out, const struct changes *changes, double min_share, bool full_names)
{
	const struct event_profile *event = changes->events[NEW];
	int width = strlen("Object");

	for (size_t i = 0; i < changes->nr; i++) {
		if (is_shown(changes, changes->list[i], min_share))
			width = MAX(width,
				    (int)MIN(strlen(changes->list[i]->object), MAX_COLUMN_WIDTH));
	}
	show_event(out, "Old: ", changes->events[OLD]);
	show_event(out, "New: ", changes->events[NEW]);
	fprintf(out, "# In all %+.2f%%. Each change is a share of all the old %s\n",
		overall_percent(changes), is_wall_profile(event) ? "time" : "events");
	fprintf(out, "#   Change%15s%15s  ", "Old", "New");
	print_state(out, event, "State");
	fprintf(out, "%-*s  Symbol\n", width, "Object");

	for (size_t i = 0; i < changes->nr; i++) {
		const struct change *change = changes->list[i];
		int padding;

		if (!is_shown(changes, change, min_share))
			continue;
		fprintf(out, "%+9.2f%% %14s %14s  ", changes_percent(changes, change->total),
			amount_of(event, change->total[OLD]).text,
			amount_of(event, change->total[NEW]).text);
		print_state(out, event, state_name(change->state));
		padding = width - put_text(out, change->object);
		fprintf(out, "%*s  ", MAX(padding, 0), "");
		show_function(out, change->name, change->inlined, full_names);
		fputc('\n', out);
	}
}

static json_t *json_of_side(const struct changes *changes, const struct change *change,
			    enum side side)
{
	double percent = percent_of(change->total[side], whole_of(changes->events[side]));

	return json_pack("{s:o, s:o, s:o}", "percent", json_percent(percent),
			 "samples", json_count(change->samples[side]),
			 "count", json_count(change->total[side]));
}

static json_t *json_of_change(const struct changes *changes, const struct change *change)
{
	bool is_wall = is_wall_profile(changes->events[NEW]);

	return json_pack("{s:o, s:o, s:s*, s:o*, s:o, s:I, s:o, s:o}",
			 "symbol", json_text(change->name), "object", json_text(change->object),
			 "state", is_wall ? state_name(change->state) : NULL,
			 "inlined", json_if(change->inlined),
			 "percent", json_percent(changes_percent(changes, change->total)),
			 "change", (json_int_t)(change->total[NEW] - change->total[OLD]),
			 "old", json_of_side(changes, change, OLD),
			 "new", json_of_side(changes, change, NEW));
}

json_t *changes_to_json(const struct changes *changes, double min_share)
{
	const struct event_profile *old = changes->events[OLD], *new = changes->events[NEW];
	json_t *rows = json_array();

	for (size_t i = 0; i < changes->nr; i++) {
		if (is_shown(changes, changes->list[i], min_share))
			json_array_append_new(rows, json_of_change(changes, changes->list[i]));
	}
	return json_pack("{s:o, s:o, s:I, s:o, s:o, s:o}", "event", json_text(new->name),
			 "percent", json_percent(overall_percent(changes)),
			 "change", (json_int_t)(new->weight - old->weight),
			 "old", json_of_event(old), "new", json_of_event(new), "rows", rows);
}

static void describe(const void *arg, const struct node *node, struct box *box)
{
	const struct changes *changes = arg;
	const struct event_profile *event = changes->events[NEW];
	const uint64_t *sides = changes_below(changes, node);

	box->name = node->parent ? ((const struct change *)node->key)->name : "all";
	box->colour = svg_colour_of_change(sides[OLD], sides[NEW]);
	snprintf(box->figures, sizeof(box->figures), "%s to %s%s, %+.2f%%",
		 amount_of(event, sides[OLD]).text, amount_of(event, sides[NEW]).text,
		 is_wall_profile(event) ? "" : " events", changes_percent(changes, sides));
}

void changes_print_svg(FILE *out, const struct changes *changes)
{
	const struct event_profile *old = changes->events[OLD], *new = changes->events[NEW];
	char *heading = xasprintf("%s%s: %+.2f%%. Red has grown, and blue has shrunk", new->name,
				  remark_on_emulation(old->flags | new->flags),
				  overall_percent(changes));

	svg_print(out, &(struct drawing){ &changes->stacks, heading, describe, changes });
	free(heading);
}
