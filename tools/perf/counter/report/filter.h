/* SPDX-License-Identifier: GPL-2.0 */
/* Which samples the user wants to see. */
#ifndef REPORT_FILTER_H
#define REPORT_FILTER_H

#include "report/stack.h"
#include "report/time_ranges.h"

/* Zeroed, it chooses all. So does each list that is empty. */
struct choice {
	struct hash pids, tids, cpus;
	struct strings commands, objects, symbols;
	struct strings excluded;	/* functions, wherever they are in a stack */
	bool relative;			/* nothing is hidden: what would be, is dropped */
};

/* As in perf, only a choice of time or of CPUs changes what shares are of. */
enum verdict {
	SHOWN,
	HIDDEN,		/* it is in no row, but in the whole that shares are of */
	DROPPED,
};

/* A choice, as it applies to one recording. Set the first two, and zero the rest. */
struct filter {
	const struct choice *choice;
	struct time_ranges times;	/* all time, if it has none */

	struct time_range seen;		/* what the samples have covered, shown or not */
	bool has_excluded;
	struct hash matches;		/* of frames with lists */
};

void choice_add_numbers(struct hash *numbers, const char *option, const char *list);
void choice_add_names(struct strings *names, const char *option, const char *list);
void choice_free(struct choice *choice);

void widen_to_sample(struct time_range *range, const struct sample *sample);
uint64_t filter_weight(const struct filter *filter, const struct sample *sample);
enum verdict filter_sample(struct filter *filter, struct tasks *tasks, const struct sample *sample);
bool filter_excludes(struct filter *filter, const struct frame *frame);
enum verdict filter_stack(struct filter *filter, const struct stack *stack, size_t depth);
void filter_free(struct filter *filter);

#endif /* REPORT_FILTER_H */
