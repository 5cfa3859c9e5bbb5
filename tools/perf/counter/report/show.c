// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "report/show.h"
#include "symbols/demangle.h"
#include "util/quote.h"
#include "util/util.h"

/* Idle threads are pointed out if they have at least this share, in percent. */
#define NOTABLE_IDLE_SHARE	20

/* Return: what to put after an event's name, which is empty if its count is true. */
const char *remark_on_emulation(unsigned int event_flags)
{
	if (event_flags & EVENT_SIMULATED)
		return " (simulated, not a measurement)";
	return event_flags & EVENT_MODELLED ? " (a stand-in, not a measurement)" : "";
}

/* Return: @weight as a number of events, or as a time with its unit. */
struct amount amount_of(const struct event_profile *event, uint64_t weight)
{
	struct amount amount;

	if (!is_wall_profile(event))
		snprintf(amount.text, sizeof(amount.text), "%" PRIu64, weight);
	else if (weight >= NSEC_PER_SEC)
		snprintf(amount.text, sizeof(amount.text), "%.3f s", weight / 1e9);
	else
		snprintf(amount.text, sizeof(amount.text), "%.3f ms", weight / 1e6);
	return amount;
}

/* Return: a sentence to free, or NULL unless idle threads drown others. */
char *advice_on_idle(const struct event_profile *event)
{
	const struct wall *wall = &event->wall;
	double share = percent_of(wall->idle.shown_sleep, event->weight);

	if (wall->idle_left_out || wall->nr_idle == wall->nr_threads || share < NOTABLE_IDLE_SHARE)
		return NULL;
	return xasprintf("%zu of %zu threads %s idle, and their sleep is %.2f%% of this; %s",
			 wall->nr_idle, wall->nr_threads, wall->nr_idle == 1 ? "is" : "are", share,
			 "--no-idle leaves it out");
}

/* Return: the number of characters written. */
int show_function(FILE *out, const char *name, bool inlined, bool in_full)
{
	char *shown = shorten_templates(name, in_full ? SIZE_MAX : NAME_WIDTH);
	int len = put_text(out, shown);

	free(shown);
	return len + (inlined ? put_text(out, INLINED_MARK) : 0);
}

static void show_states(FILE *out, const char *prefix, const struct event_profile *event)
{
	const struct wall *wall = &event->wall;
	char *advice = advice_on_idle(event);
	const char *gap = "";

	if (event->weight) {
		fprintf(out, "# %s", prefix);
		for (enum thread_state state = 0; state < NR_THREAD_STATES; state++) {
			if (!wall->in_state[state])
				continue;
			fprintf(out, "%s%.2f%% %s", gap,
				percent_of(wall->in_state[state], whole_of(event)),
				state_name(state));
			gap = ", ";
		}
		fputs(event->flags & EVENT_PLAIN_SLEEPS && wall->in_state[STATE_ASLEEP] ?
		      " (or in I/O, or just woken)\n" : "\n", out);
	}
	if (advice)
		fprintf(out, "# %s%s\n", prefix, advice);
	if (wall->idle_left_out)
		fprintf(out, "# %sLeft out: %s of sleep in %zu idle thread%s\n", prefix,
			amount_of(event, wall->idle.shown_sleep).text, wall->nr_idle,
			wall->nr_idle == 1 ? "" : "s");
	free(advice);
}

/* The lines above a table. */
void show_event(FILE *out, const char *prefix, const struct event_profile *event)
{
	fprintf(out, "# %s%" PRIu64 " samples of ", prefix, event->samples);
	put_text(out, event->name);
	fprintf(out, ", standing for %s%s; %" PRIu64 " lost", amount_of(event, event->weight).text,
		is_wall_profile(event) ? "" : " events", event->lost);
	if (event->lost_weight)
		fprintf(out, ", standing for %s (%.2f%% of all)",
			amount_of(event, event->lost_weight).text,
			percent_of(event->lost_weight,
				   event->lost_weight + whole_of(event) + event->dropped));
	fputc('\n', out);

	if (is_wall_profile(event))
		show_states(out, prefix, event);
	if (event->hidden)
		fprintf(out, "# %sThe filters hide %.2f%%, which shares count; see --percentage\n",
			prefix, percent_of(event->hidden, whole_of(event)));
	if (event->flags & EVENT_MODELLED)
		fprintf(out, "# This event is emulated%s\n", remark_on_emulation(event->flags));
	if (event->incomplete || (event->with_callers && event->flags & EVENT_UNWOUND))
		fprintf(out, "# %.2f%% of the stacks are incomplete\n",
			percent_of(event->incomplete, event->with_callers));
}

json_t *json_percent(double percent)
{
	return json_real(round(100 * percent) / 100);
}

static json_t *json_of_wall(const struct wall *wall)
{
	json_t *states = json_object();

	for (enum thread_state state = 0; state < NR_THREAD_STATES; state++)
		json_object_set_new(states, state_name(state), json_count(wall->in_state[state]));
	return json_pack("{s:s, s:o, s:o, s:o}", "unit", "ns", "states", states,
			 "idle_threads", json_count(wall->nr_idle),
			 "idle_count", json_count(wall->idle.shown_sleep));
}

json_t *json_of_event(const struct event_profile *event)
{
	double incomplete = percent_of(event->incomplete, event->with_callers);
	json_t *json = json_pack("{s:o, s:o, s:o, s:o, s:o, s:b, s:b, s:b}",
				 "event", json_text(event->name),
				 "samples", json_count(event->samples),
				 "count", json_count(event->weight),
				 "lost", json_count(event->lost),
				 "lost_count", json_count(event->lost_weight),
				 "modelled", event->flags & EVENT_MODELLED,
				 "simulated", event->flags & EVENT_SIMULATED,
				 "partial", event->flags & EVENT_PARTIAL);

	if (event->with_callers)
		json_object_set_new(json, "incomplete", json_percent(incomplete));
	if (event->hidden)
		json_object_set_new(json, "hidden_count", json_count(event->hidden));
	if (is_wall_profile(event))
		json_object_update_new(json, json_of_wall(&event->wall));
	return json;
}
