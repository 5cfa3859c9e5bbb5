/* SPDX-License-Identifier: GPL-2.0 */
/* One run of stat: from opening the counters to their results. */
#ifndef STAT_RUN_H
#define STAT_RUN_H

#include "count/counters.h"
#include "count/exec_watch.h"
#include "count/mark_server.h"
#include "count/output.h"
#include "target/workload.h"

struct run {
	/* The caller sets these. */
	char			**command;
	int			delay_ms, interval_ms;
	struct counters		counters;
	struct output		*output;	/* for the intervals */

	struct times		times;		/* over all runs */
	struct workload		workload;
	struct mark_server	marks;
	struct exec_watch	execs;
};

/* Fork the command and open the counters, or die. Nothing runs yet. */
void run_prepare(struct run *run);

/*
 * Measure, and add to the results. Return the command's exit status or, if that is
 * 0 and something went uncounted, EXIT_TROUBLE.
 */
int run_measure(struct run *run);

#endif /* STAT_RUN_H */
