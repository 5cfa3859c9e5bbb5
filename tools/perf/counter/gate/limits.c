// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "count/compare.h"
#include "gate/limits.h"
#include "util/util.h"

#define OPTION		"--max-increase"

/* When code or data moves, a command may take a few more page faults, and a region one. */
#define COMMAND_SLACK_NS	20000
#define REGION_SLACK_NS		2000

/* A few buffers, or the stacks of a few threads */
#define SLACK_BYTES		(1 << 20)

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

void limits_parse(struct limits *limits, const char *text)
{
	const char *equals = strchr(text, '=');
	struct limit *limit = equals ? &limits->of[parse_measure(text, equals - text)] :
				       &limits->common;

	*limit = (struct limit){ true, parse_percent(OPTION, equals ? equals + 1 : text) };
}

uint64_t limits_common(const struct limits *limits)
{
	return limits->common.is_given ? limits->common.percent :
					 parse_percent(OPTION, DEFAULT_LIMIT);
}

uint64_t limits_of(const struct limits *limits, enum cost measure, bool is_alone)
{
	if (limits->of[measure].is_given)
		return limits->of[measure].percent;
	return measure != COST_INSTRUCTIONS || is_alone ? limits_common(limits) : NO_LIMIT;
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
