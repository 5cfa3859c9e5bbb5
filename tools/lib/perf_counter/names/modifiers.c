// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "kernel/encoding.h"
#include "kernel/perf_events.h"
#include "kernel/pmus.h"
#include "names/modifiers.h"

/* In the order of their bits. */
static const char letters[] = "ukqDepppP";

/* Only between "p" and "P" does case matter. Each "p" takes the next of its bits. */
static bool is_letter(char typed, size_t bit, unsigned int taken)
{
	if (fold(typed) != 'p')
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
			  "':%s' is not a modifier; use u (user), k (kernel), q (no interrupt handlers), D (pinned), e (exclusive), or p to ppp and P (precise)",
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
