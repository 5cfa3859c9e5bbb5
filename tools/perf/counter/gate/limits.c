// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "gate/limits.h"
#include "util/util.h"

#define OPTION		"--max-increase"

/* When code or data moves, a command may take a few more page faults, and a region one. */
#define COMMAND_SLACK_NS	20000
#define REGION_SLACK_NS		2000

/* A few buffers, or the stacks of a few threads */
#define SLACK_BYTES		(1 << 20)

#define NOISE_SHARE		0.001

uint64_t parse_percent(const char *option, const char *text)
{
	size_t length = strspn(text, "0123456789.");
	char *end;
	double value = strtod(text, &end);

	if (!length || end != text + length || (*end && strcmp(end, "%")) || value > 1e9)
		die("%s: '%s' is not a percentage; write one such as 0.1", option, text);
	return llround(value * PERCENT);
}

static enum cost parse_measure(const char *text, size_t length)
{
	char *key = xasprintf("%.*s", (int)length, text);
	enum cost measure;

	for (char *dash = key; (dash = strchr(dash, '-'));)
		*dash = '_';
	measure = cost_by_key(key);
	if (measure >= NR_MEASURES)
		die(OPTION ": '%.*s' is not cpu_time, elapsed_time, peak_memory or instructions",
		    (int)length, text);
	free(key);
	return measure;
}

struct limit *limits_add(struct limit *limits, const char *text)
{
	const char *colon = strrchr(text, ':'), *rest = colon ? colon + 1 : text;
	const char *equals = strchr(rest, '=');
	struct limit *limit = xcalloc(1, sizeof(*limit));

	limit->earlier = limits;
	limit->pattern = colon ? xasprintf("%.*s", (int)(colon - text), text) : NULL;
	limit->measure = equals ? parse_measure(rest, equals - rest) : NR_MEASURES;
	limit->percent = parse_percent(OPTION, equals ? equals + 1 : rest);
	return limit;
}

/* A name such as "test_sort[9]" is not a pattern that matches itself. */
static bool matches(const char *pattern, const char *name)
{
	return name && (!strcmp(pattern, name) || !fnmatch(pattern, name, 0));
}

static bool applies(struct limit *limit, const struct limited *what, enum cost measure)
{
	if (limit->pattern && !matches(limit->pattern, what->benchmark) &&
	    !matches(limit->pattern, what->region))
		return false;
	limit->has_matched = true;
	if (limit->measure == NR_MEASURES)
		return measure != COST_INSTRUCTIONS || what->by_instructions;
	return limit->measure == measure;
}

/* The narrowest limit holds, and of equals the last. */
static int narrowness(const struct limit *limit)
{
	return 4 * !!limit->pattern + 2 * limit->is_own + (limit->measure != NR_MEASURES);
}

uint64_t limits_of(struct limit *limits, const struct limited *what, enum cost measure)
{
	const struct limit *best = NULL;

	for (struct limit *limit = limits; limit; limit = limit->earlier)
		if (applies(limit, what, measure) &&
		    (!best || narrowness(limit) > narrowness(best)))
			best = limit;
	if (best)
		return best->percent;
	if (measure == COST_INSTRUCTIONS && !what->by_instructions)
		return NO_LIMIT;
	return parse_percent(OPTION, DEFAULT_LIMIT);
}

void limits_tell_unmatched(struct limit *limits)
{
	for (struct limit *limit = limits; limit; limit = limit->earlier) {
		if (limit->pattern && !limit->has_matched)
			note(OPTION ": no benchmark or region that was compared matches '%s'",
			     limit->pattern);
		limit->has_matched = true;
	}
}

int64_t limits_slack(enum cost measure, bool is_region)
{
	switch (cost_kinds[measure].unit) {
	case UNIT_NS:
		return is_region ? REGION_SLACK_NS : COMMAND_SLACK_NS;
	case UNIT_BYTES:
		return SLACK_BYTES;
	default:
		return 0;
	}
}

double limits_noise(enum cost measure, bool is_region, double total)
{
	return fmax(NOISE_SHARE * total, limits_slack(measure, is_region) / 2);
}
