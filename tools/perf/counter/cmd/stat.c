// SPDX-License-Identifier: GPL-2.0
/* perf-counter stat: its events, its files and its verdict. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/param.h>

#include "count/cgroups.h"
#include "count/compare.h"
#include "count/options.h"
#include "count/reasons.h"
#include "gate/limits.h"
#include "util/command.h"
#include "util/output_file.h"
#include "util/util.h"

#define COMMON_EVENTS	"context-switches,cpu-migrations,page-faults," \
			"cycles,instructions,branches,branch-misses"
#define BASELINE_EVENTS	"instructions:u"

#define EXIT_RISEN	1

/* What each -d adds. */
static const char *const detailed_events[] = {
	"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
	"L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses",
	"L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

struct session {
	struct stat_options	options;
	struct topdown		topdown;
	struct output_file	output_file, save_file;
	struct benchmark	baseline;
};

static void add_default_events(struct session *session)
{
	struct event_list *events = &session->options.events;
	const struct event_counts *saved = &session->baseline.events;

	if (session->baseline.cgroups.nr) {
		if (!events->has_cgroups && !session->options.each_cgroup)
			die("the baseline is of cgroups; name them with -G or --for-each-cgroup");
		saved = &session->baseline.cgroups.at->events;
	}
	for (size_t i = 0; i < saved->nr; i++)
		events_add(events, saved->at[i].name);
	if (events->nr)
		return;

	if (session->options.save_path)
		events_add(events, BASELINE_EVENTS);
	else if (target_is_cpus(&session->options.target))
		events_add(events, "cpu-clock," COMMON_EVENTS);
	else
		events_add(events, "task-clock," COMMON_EVENTS);
}

static void choose_events(struct session *session)
{
	struct stat_options *options = &session->options;
	struct event_list *events = &options->events;
	/* A baseline that was saved with -d has those events already. */
	int detail = options->baseline_path && !events->nr ? 0 : options->detail;

	if (options->target.cgroups.named.nr)
		events_put_in_cgroups(events, &options->target.cgroups);
	if (!events->nr && !options->topdown)
		add_default_events(session);
	for (int i = 0; i < MIN(detail, (int)ARRAY_SIZE(detailed_events)); i++)
		events_add(events, detailed_events[i]);
	if (options->per_core_type)
		events_split_by_core(events);
	if (options->topdown)
		topdown_add_events(&session->topdown, events, watchdog_is_on());
	/* perf leaves the names as they are, but a baseline must say what it has counted. */
	if (options->all_user || options->all_kernel)
		events_choose_mode(events, options->all_user,
				   options->save_path || options->baseline_path);
	if (options->each_cgroup)
		events_repeat_for_cgroups(events, options->each_cgroup);
	events_check_cgroups(events);

	for (size_t i = 0; i < events->nr && !target_is_cpus(&options->target); i++)
		if (events->at[i].flags & PERF_COUNTER_UNCORE)
			note("%s counts the whole machine", events->at[i].name);
}

static char *describe(const struct target *target, char **command)
{
	char *text;
	size_t size;
	FILE *stream = allocated(open_memstream(&text, &size));

	if (target->cpus)
		fprintf(stream, "'CPU(s) %s'", target->cpus);
	else if (target->all_cpus || target->all_threads)
		fputs("'system wide'", stream);
	if (target->pids)
		fprintf(stream, "process id '%s'%s", target->pids, target->tids ? " and " : "");
	if (target->tids)
		fprintf(stream, "thread id '%s'", target->tids);
	for (char **word = command; target_is_command(target) && *word; word++)
		fprintf(stream, "%c%s%s", word == command ? '\'' : ' ', *word, word[1] ? "" : "'");
	xfclose(stream, "a description");
	return text;
}

/* --save may replace the baseline, while -o may touch neither. */
static void open_files(struct session *session)
{
	const struct stat_options *options = &session->options;

	if (options->save_path)
		output_file_open(&session->save_file, "--save", options->save_path, OUTPUT_WHOLE);
	if (options->baseline_path) {
		int fd = open(options->baseline_path, O_PATH | O_CLOEXEC);

		output_file_protect(fd, "the baseline");
		close(fd);
	}
	if (options->output_path)
		output_file_open(&session->output_file, "-o", options->output_path,
				 options->append ? OUTPUT_APPEND : 0);
}

/* Late, so that an event that cannot be counted costs the user no earlier output. */
static void start_output(struct session *session)
{
	struct stat_options *options = &session->options;
	struct output *output = &options->output;

	if (options->verbose)
		say_who_counts(&options->results);
	output->topdown = &session->topdown;
	output->subject = describe(&options->target, options->run.command);
	output->file = options->output_path ? output_file_start(&session->output_file) :
					      options->log ?: stderr;
}

static void finish_output(struct session *session)
{
	struct stat_options *options = &session->options;

	if (!options->run.interval_ms || options->summary)
		output_totals(&options->output, &options->run.times);
	say_why_not_counted(&options->results);
	if (options->output_path)
		output_file_close(&session->output_file);
	else if (ferror(options->output.file))
		die("cannot write the counts");
}

static int run_once(struct session *session)
{
	struct stat_options *options = &session->options;

	run_prepare(&options->run);
	if (options->baseline_path)
		require_in_baseline(&session->baseline, &options->events);
	if (!options->output.file)
		start_output(session);
	return run_measure(&options->run);
}

/* Counts of a run that broke off would pass any limit, and make a bad baseline. */
static int judge(struct session *session, int status, uint64_t limit)
{
	const struct stat_options *options = &session->options;
	struct benchmark now;

	if (options->run.timed_out)
		status = status ?: EXIT_TROUBLE;
	if (status || (options->run.command[0] && workload_interrupted())) {
		note("the run did not succeed, so its counts are neither saved nor compared");
		if (status == EXIT_RISEN && options->baseline_path)
			return EXIT_TROUBLE;
		return status ?: 128 + SIGINT;
	}

	baseline_of_results(&now, &options->results);
	if (options->baseline_path && !compare_counts(&session->baseline, &now, limit))
		status = EXIT_RISEN;
	/* A rise must not become the new baseline by failing once. */
	if (options->save_path &&
	    !(status && are_one_file(options->save_path, options->baseline_path))) {
		baseline_write(&now, output_file_start(&session->save_file));
		output_file_close(&session->save_file);
	}
	benchmark_free(&now);
	return status;
}

int cmd_stat(int argc, char **argv)
{
	static struct session session;
	struct stat_options *options = &session.options;
	int status = 0;
	uint64_t limit;

	stat_options_parse(options, argc, argv);
	limit = parse_percent("--max-increase", options->max_increase ?: "0");
	if (options->baseline_path)
		baseline_load(&session.baseline, options->baseline_path);
	choose_events(&session);
	open_files(&session);

	for (int run = 0; run < options->runs && !workload_interrupted(); run++)
		status = run_once(&session) ?: status;
	finish_output(&session);

	return options->save_path || options->baseline_path ? judge(&session, status, limit) :
							      status;
}
