/* SPDX-License-Identifier: GPL-2.0 */
/* The options of stat. Most go straight to the part of it that they concern. */
#ifndef STAT_OPTIONS_H
#define STAT_OPTIONS_H

#include "count/run.h"

struct stat_options {
	int			runs;
	int			detail;		/* the number of -d */
	const char		*output_path, *save_path, *baseline_path, *max_increase;
	const char		*each_cgroup;
	FILE			*log;		/* of --log-fd */
	bool			append, summary, no_csv_summary, verbose;
	bool			topdown, per_core_type, all_user, all_kernel;

	struct target		target;
	struct event_list	events;
	struct results		results;
	struct run		run;
	struct output		output;
};

/* Fill in all of @options, and join its parts. Dies of options that are bad or do not agree. */
void stat_options_parse(struct stat_options *options, int argc, char **argv);

#endif /* STAT_OPTIONS_H */
