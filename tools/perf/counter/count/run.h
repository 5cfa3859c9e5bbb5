/* SPDX-License-Identifier: GPL-2.0 */
/* One run of stat: from opening the counters to their results. */
#ifndef STAT_RUN_H
#define STAT_RUN_H

#include "count/control.h"
#include "count/exec_watch.h"
#include "count/mark_server.h"
#include "count/output.h"
#include "count/stopwatch.h"

struct run {
	/* The caller sets these. */
	char			**command;
	int			delay_ms, timeout_ms;
	int			interval_ms, max_intervals;
	struct control		control;
	struct counters		counters;
	struct output		*output;	/* for the intervals */

	struct times		times;		/* over all runs */
	bool			timed_out;	/* in any run, and a command was ended for it */

	struct workload		workload;
	struct stopwatch	stopwatch;
	struct mark_server	marks;
	struct exec_watch	execs;

	/* By now_ns(). The counting may end before the command does. */
	uint64_t		start, end;
	uint64_t		interval_start;
	int			nr_intervals;
};

/* Fork the command and open the counters, or die. Nothing runs yet. */
void run_prepare(struct run *run);

/*
 * Measure, and add the totals to the results. Return the command's exit status or, if
 * that is 0 and something went uncounted, EXIT_TROUBLE.
 */
int run_measure(struct run *run);

#endif /* STAT_RUN_H */
