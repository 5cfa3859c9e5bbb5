/* SPDX-License-Identifier: GPL-2.0 */
/* By how much each measure may rise: the values of --max-increase. */
#ifndef GATE_LIMITS_H
#define GATE_LIMITS_H

#include "gate/costs.h"

#define DEFAULT_LIMIT	"2"
#define NO_LIMIT	UINT64_MAX

struct limit {
	bool is_given;
	uint64_t percent;	/* as from parse_percent() */
};

/* Zeroed, they are the defaults. */
struct limits {
	struct limit common, of[NR_MEASURES];
};

/* Take "PERCENT" or "MEASURE=PERCENT", or die. */
void limits_parse(struct limits *limits, const char *text);

uint64_t limits_common(const struct limits *limits);

/* Instructions have the common limit only if nothing else can be compared. */
uint64_t limits_of(const struct limits *limits, enum cost measure, bool is_alone);

/* The rise that passes whatever its percentage, unless the limit is 0. */
int64_t limits_slack(enum cost measure, bool is_region);

#endif /* GATE_LIMITS_H */
