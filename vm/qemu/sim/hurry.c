// SPDX-License-Identifier: GPL-2.0
/*
 * Cutting short a harness's warm-up. It announces that in a line which ends with a time, as
 * in "3.0 s". Until its next output the clock then goes so fast that the time is soon over.
 * The harness concludes that its work is slow, and times few iterations, by the true clock.
 */
#include "qemu/osdep.h"
#include "sim.h"

#define HURRIED_SECONDS	0.005

static char *announcement;
static bool is_hurrying;

/* @pattern has "*" for any text. */
void sim_hurry_at(const char *pattern)
{
	g_free(announcement);
	announcement = g_strdup(pattern);
}

static double announced_seconds(const char *text)
{
	g_autofree char *line = g_strchomp(g_strdup(text));
	char *unit = strrchr(line, ' '), *number;

	if (!unit)
		return 0;
	*unit++ = '\0';
	number = strrchr(line, ' ') ?: line;
	if (!strcmp(unit, "ms"))
		return g_ascii_strtod(number, NULL) / 1000;
	return strcmp(unit, "s") ? 0 : g_ascii_strtod(number, NULL);
}

void sim_hurry_note_output(const char *text)
{
	double speed = 1;

	if (text[strspn(text, "\n")] == '\0')
		return;
	if (announcement && g_pattern_match_simple(announcement, text))
		speed = MAX(announced_seconds(text) / HURRIED_SECONDS, 1);
	if (speed > 1 || is_hurrying)
		sim_set_clock_speed(speed);
	is_hurrying = speed > 1;
}
