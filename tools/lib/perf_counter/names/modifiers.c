// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <stdlib.h>

#include "kernel/encoding.h"
#include "kernel/perf_events.h"
#include "kernel/pmus.h"
#include "names/modifiers.h"

/* In the order of their bits. */
static const char letters[] = "ukqDepppPGH";

/* Among an event's flags: its name has :G or :H. */
#define HAS_SIDE	(1U << 30)

/* Case matters for G, H, p and P; perf has an "h" too. Each "p" takes the next of its bits. */
static bool is_letter(char typed, size_t bit, unsigned int taken)
{
	if (!strchr("pgh", fold(typed)))
		return fold(typed) == fold(letters[bit]);
	return typed == letters[bit] && !(taken & 1U << bit);
}

unsigned int libpc_parse_modifiers(const char *text)
{
	unsigned int modifiers = 0;

	for (; *text; text++) {
		size_t bit = 0;

		while (!is_letter(*text, bit, modifiers))
			if (!letters[++bit])
				return 0;
		modifiers |= 1U << bit;
	}
	return modifiers;
}

int libpc_bad_modifiers(const char *text, struct perf_counter_error *error)
{
	return libpc_fail(error, EINVAL,
			  "':%s' is not a modifier; use u (user), k (kernel), q (no interrupt handlers), H (host), G (guests), D (pinned), e (exclusive), or p to ppp and P (precise)",
			  text);
}

/* The highest precise_ip that all cores with @event take. */
static unsigned int most_precise(const struct perf_counter_event *event)
{
	unsigned int kinds = libpc_perf_kinds(event), most = uses_pmu(event->hw.config) ? 3 : 0;

	do {
		char text[8] = "";

		libpc_pmu_read(libpc_kind_name(kinds ? first_kind(kinds) : ANY_KIND), "caps",
			       "max_precise", text, sizeof(text));
		if (strtoul(text, NULL, 10) < most)
			most = strtoul(text, NULL, 10);
		kinds &= kinds - 1;
	} while (kinds);
	return most;
}

/* Only a PMU in the core runs on within a guest. */
static void leave_guests_out(struct perf_counter_event *event)
{
	if (event->flags & (HAS_SIDE | PERF_COUNTER_UNCORE) ||
	    !(uses_pmu(event->hw.config) || is_of_other_pmu(event)))
		return;
	event->hw.exclude_guest = 1;
	event->flags |= PERF_COUNTER_HOST_BY_DEFAULT;
}

/* To perf, any modifier of its own takes back the default, and "u" or "p" then restores it. */
void libpc_default_to_host(struct perf_counter_event *event, unsigned int modifiers)
{
	if (!(modifiers & ~MODIFIER_NO_IRQ))
		leave_guests_out(event);
}

static void choose_sides(struct perf_counter_event *event, unsigned int modifiers)
{
	struct perf_counter_hw_event *hw = &event->hw;

	if (!(event->flags & HAS_SIDE)) {
		hw->exclude_guest = 1;
		hw->exclude_host = 1;
	}
	hw->exclude_guest &= !(modifiers & MODIFIER_GUEST);
	hw->exclude_host &= !(modifiers & MODIFIER_HOST);
	event->flags &= ~PERF_COUNTER_HOST_BY_DEFAULT;
	event->flags |= HAS_SIDE;
}

void libpc_apply_modifiers(struct perf_counter_event *event, unsigned int modifiers)
{
	struct perf_counter_hw_event *hw = &event->hw;

	if (modifiers & MODE_MODIFIERS) {
		if (event->flags & PERF_COUNTER_ANY_MODE) {
			hw->exclude_user = 1;
			hw->exclude_kernel = 1;
		}
		hw->exclude_user &= !(modifiers & MODIFIER_USER);
		hw->exclude_kernel &= !(modifiers & MODIFIER_KERNEL);
		event->flags &= ~PERF_COUNTER_ANY_MODE;
	}
	if (modifiers & SIDE_MODIFIERS)
		choose_sides(event, modifiers);
	else if (modifiers & (MODIFIER_USER | MODIFIER_PRECISE))
		leave_guests_out(event);
	hw->exclude_irq |= !!(modifiers & MODIFIER_NO_IRQ);
	hw->pinned |= !!(modifiers & MODIFIER_PINNED);
	hw->exclusive |= !!(modifiers & MODIFIER_EXCLUSIVE);

	if (modifiers & (MODIFIER_PRECISE | MODIFIER_MOST_PRECISE)) {
		unsigned int asked = __builtin_popcount(modifiers & MODIFIER_PRECISE);

		edit_encoding(event)->precise_ip = asked ?: most_precise(event);
		event->flags |= PERF_COUNTER_VIA_PERF_EVENTS;
	}
}

void libpc_append_modifiers(char *name, unsigned int modifiers)
{
	char *end = strchr(name, '\0');

	if (modifiers)
		*end++ = ':';
	for (size_t bit = 0; letters[bit]; bit++)
		if (modifiers & 1U << bit)
			*end++ = letters[bit];
	*end = '\0';
}
