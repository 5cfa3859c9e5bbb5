/* SPDX-License-Identifier: GPL-2.0 */
/* By how much each measure may rise: the values of --max-increase. */
#ifndef GATE_LIMITS_H
#define GATE_LIMITS_H

#include "gate/costs.h"

#define DEFAULT_LIMIT	"2"
#define NO_LIMIT	UINT64_MAX

/* A percentage in millionths, so that a count right at the limit is judged exactly. */
#define PERCENT		1000000

/* The last that was given leads a list of them. NULL is the list that gives the defaults. */
struct limit {
	struct limit *earlier;
	char *pattern;		/* for the name of a benchmark or of a region, or NULL */
	bool is_own;		/* it stands on a benchmark's line in a list */
	enum cost measure;	/* NR_MEASURES for the common limit */
	uint64_t percent;
	bool has_matched;
};

/* What a limit is wanted for */
struct limited {
	const char *benchmark, *region;		/* either may be NULL */
	bool by_instructions;	/* nothing else can be compared, so they get the common limit */
};

/* "0.1" or "0.1%", or die. */
uint64_t parse_percent(const char *option, const char *text);

/* Take "[PATTERN:][MEASURE=]PERCENT", or die. Return the longer list. */
struct limit *limits_add(struct limit *limits, const char *text);

/* @measure may be NR_MEASURES. */
uint64_t limits_of(struct limit *limits, const struct limited *what, enum cost measure);

/* Say which patterns have matched nothing, and have not been spoken of before. */
void limits_tell_unmatched(struct limit *limits);

/* The rise that passes whatever its percentage, unless the limit is 0. */
int64_t limits_slack(enum cost measure, bool is_region);

/* By how much a @total changes either way when code or data merely moves. */
double limits_noise(enum cost measure, bool is_region, double total);

#endif /* GATE_LIMITS_H */
