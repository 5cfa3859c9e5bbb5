// SPDX-License-Identifier: GPL-2.0
/* perf-counter stat: its options, its files and its verdict. */
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "count/compare.h"
#include "count/run.h"
#include "util/command.h"
#include "util/output_file.h"
#include "util/util.h"

#define COMMON_EVENTS	"context-switches,cpu-migrations,page-faults," \
			"cycles,instructions,branches,branch-misses"
#define BASELINE_EVENTS	"instructions:u"

#define EXIT_RISEN	1

static const char help[] =
	"Usage: perf-counter stat [OPTION]... [--] [COMMAND [ARG]...]\n"
	"Count events in a command and its children, or elsewhere while it runs.\n"
	"Each region that the command marks by name is also counted by itself.\n"
	"\n"
	"  -e, --event LIST        instructions:u,{cycles,r00c4},sched:sched_switch\n"
	"      --topdown           show what became of the core's issue slots\n"
	TARGET_HELP
	"  -i, --no-inherit        leave out new threads and processes\n"
	"  -D, --delay MS          start late; with -1, when the program calls prctl\n"
	"  -r, --repeat N          run N times, and show the mean and its spread\n"
	"  -I, --interval-print MS show the counts of each interval\n"
	"  -A, --no-aggr           show each CPU of -a or -C\n"
	"      --per-core-type     show each kind of core of a hybrid CPU\n"
	"      --no-scale          show counts that took turns as they are\n"
	"  -x, --field-separator S write CSV\n"
	"  -j, --json              write a JSON object on each line\n"
	"  -o, --output FILE       write there, and not to standard error\n"
	"      --append            keep what is in that file\n"
	"      --save FILE         save the counts as a baseline\n"
	"      --baseline FILE     fail if a count has risen above the saved one\n"
	"      --max-increase PCT  allow a rise of this many percent (0)\n"
	"\n"
	"The exit status is the command's; else 1 if a count has risen too far; 125 if\n"
	"perf-counter failed; 126 or 127 if the command could not be run or found.\n";

enum { NO_SCALE = LONG_ONLY, APPEND, SAVE, BASELINE, MAX_INCREASE, TOPDOWN, PER_CORE_TYPE };

static const struct option options[] = {
	{ "event",		required_argument,	NULL, 'e' },
	{ "topdown",		no_argument,		NULL, TOPDOWN },
	TARGET_OPTIONS,
	{ "no-inherit",		no_argument,		NULL, 'i' },
	{ "delay",		required_argument,	NULL, 'D' },
	{ "repeat",		required_argument,	NULL, 'r' },
	{ "interval-print",	required_argument,	NULL, 'I' },
	{ "no-aggr",		no_argument,		NULL, 'A' },
	{ "per-core-type",	no_argument,		NULL, PER_CORE_TYPE },
	{ "no-scale",		no_argument,		NULL, NO_SCALE },
	{ "field-separator",	required_argument,	NULL, 'x' },
	{ "json",		no_argument,		NULL, 'j' },
	{ "output",		required_argument,	NULL, 'o' },
	{ "append",		no_argument,		NULL, APPEND },
	{ "save",		required_argument,	NULL, SAVE },
	{ "baseline",		required_argument,	NULL, BASELINE },
	{ "max-increase",	required_argument,	NULL, MAX_INCREASE },
	{}
};

struct session {
	int			runs;
	const char		*output_path, *save_path, *baseline_path, *max_increase;
	bool			append, wants_topdown, per_core_type;

	struct target		target;
	struct event_list	events;
	struct topdown		topdown;
	struct results		results;
	struct run		run;
	struct output		output;
	struct output_file	output_file, save_file;
	struct baseline		baseline;
};

static void take_option(struct session *session, int option)
{
	switch (option) {
	case 'e':
		events_add(&session->events, optarg);
		break;
	case TOPDOWN:
		session->wants_topdown = true;
		break;
	case PER_CORE_TYPE:
		session->per_core_type = true;
		break;
	case 'i':
		session->target.no_inherit = true;
		break;
	case 'D':
		session->run.delay_ms = parse_number("-D", optarg, -1, INT_MAX);
		break;
	case 'r':
		session->runs = parse_number("-r", optarg, 1, INT_MAX);
		break;
	case 'I':
		session->run.interval_ms = parse_number("-I", optarg, 1, INT_MAX);
		break;
	case 'A':
		session->run.counters.per_cpu = true;
		break;
	case NO_SCALE:
		session->results.unscaled = true;
		break;
	case 'x':
		session->output.separator = strcmp(optarg, "\\t") ? optarg : "\t";
		break;
	case 'j':
		session->output.json = true;
		break;
	case 'o':
		session->output_path = optarg;
		break;
	case APPEND:
		session->append = true;
		break;
	case SAVE:
		session->save_path = optarg;
		break;
	case BASELINE:
		session->baseline_path = optarg;
		break;
	case MAX_INCREASE:
		session->max_increase = optarg;
		break;
	default:
		target_option(&session->target, option, optarg);
	}
}

static void check_options(const struct session *session)
{
	const char *separator = session->output.separator;

	if (separator && session->output.json)
		die("-x and -j are different formats; choose one");
	if (separator && (!*separator || strpbrk(separator, "\"\r\n")))
		die("-x: the separator cannot be empty, a quote or a line break; try -x,");
	if (session->run.counters.per_cpu && !target_is_cpus(&session->target))
		die("-A shows each CPU; add -a or -C");
	if (session->run.delay_ms < 0 && target_is_cpus(&session->target))
		die("-D -1 waits for a prctl, which acts only on threads; leave out -a and -C");
	if (session->run.delay_ms < 0 &&
	    perf_counter_backend(NULL) == PERF_COUNTER_BACKEND_PERF_EVENTS)
		die("-D -1: a prctl cannot switch our counters in perf_events; use a named region");
	if (session->runs > 1 && !session->run.command[0])
		die("-r repeats a command; give one");
	if (session->run.interval_ms && (session->runs > 1 || session->save_path ||
					 session->baseline_path))
		die("-I gives no totals, which -r, --save and --baseline need; choose one");
	if (session->max_increase && !session->baseline_path)
		die("--max-increase needs something to compare with; add --baseline FILE");
	if (session->append && !session->output_path)
		die("--append needs a file; add -o FILE");
}

static void add_default_events(struct session *session)
{
	struct event_list *events = &session->events;

	for (size_t i = 0; i < session->baseline.nr; i++)
		if (!session->baseline.entries[i].region)
			events_add(events, session->baseline.entries[i].event);
	if (events->nr)
		return;

	if (session->save_path)
		events_add(events, BASELINE_EVENTS);
	else if (target_is_cpus(&session->target))
		events_add(events, "cpu-clock," COMMON_EVENTS);
	else
		events_add(events, "task-clock," COMMON_EVENTS);
}

static void choose_events(struct session *session)
{
	if (!session->events.nr && !session->wants_topdown)
		add_default_events(session);
	if (session->per_core_type)
		events_split_by_core(&session->events);
	if (session->wants_topdown)
		topdown_add_events(&session->topdown, &session->events);
}

static char *describe(const struct target *target, char **command)
{
	char *text;
	size_t size;
	FILE *stream = allocated(open_memstream(&text, &size));

	if (target->cpus)
		fprintf(stream, "'CPU(s) %s'", target->cpus);
	else if (target->all_cpus)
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
	if (session->save_path)
		output_file_open(&session->save_file, "--save", session->save_path, OUTPUT_WHOLE);
	if (session->baseline_path) {
		int fd = open(session->baseline_path, O_PATH | O_CLOEXEC);

		output_file_protect(fd, "the baseline");
		close(fd);
	}
	if (session->output_path)
		output_file_open(&session->output_file, "-o", session->output_path,
				 session->append ? OUTPUT_APPEND : 0);
}

/* Late, so that an event that cannot be counted costs the user no earlier output. */
static void start_output(struct session *session)
{
	struct output *output = &session->output;

	output->subject = describe(&session->target, session->run.command);
	output->repeated = session->runs > 1;
	output->file = session->output_path ? output_file_start(&session->output_file) : stderr;
}

static int run_once(struct session *session)
{
	run_prepare(&session->run);
	if (session->baseline_path)
		require_in_baseline(&session->baseline, &session->events);
	if (!session->output.file)
		start_output(session);
	return run_measure(&session->run);
}

static bool saves_over_baseline(const struct session *session)
{
	struct stat save, baseline;

	return session->baseline_path && !stat(session->save_path, &save) &&
	       !stat(session->baseline_path, &baseline) && is_same_file(&save, &baseline);
}

/* Counts of a run that broke off would pass any limit, and make a bad baseline. */
static int judge(struct session *session, int status, uint64_t limit)
{
	struct baseline now;

	if (status || (session->run.command[0] && workload_interrupted())) {
		note("the run did not succeed, so its counts are neither saved nor compared");
		return status ?: 128 + SIGINT;
	}

	baseline_of_results(&now, &session->results);
	if (session->baseline_path && !compare_counts(&session->baseline, &now, limit))
		status = EXIT_RISEN;
	/* A rise must not become the new baseline by failing once. */
	if (session->save_path && !(status && saves_over_baseline(session))) {
		baseline_write(&now, output_file_start(&session->save_file));
		output_file_close(&session->save_file);
	}
	baseline_free(&now);
	return status;
}

int cmd_stat(int argc, char **argv)
{
	static struct session session = {
		.runs = 1,
		.run.counters = {
			.events = &session.events,
			.target = &session.target,
			.results = &session.results,
		},
		.run.output = &session.output,
		.output = { .results = &session.results, .topdown = &session.topdown },
	};
	int option, status = 0;
	uint64_t limit;

	while ((option = next_option(argc, argv, options, help)) != -1)
		take_option(&session, option);
	session.run.command = argv + optind;
	session.run.counters.start_disabled = session.run.delay_ms;
	check_options(&session);
	limit = parse_percent("--max-increase", session.max_increase ?: "0");
	if (session.baseline_path)
		baseline_load(&session.baseline, session.baseline_path);
	choose_events(&session);
	open_files(&session);

	for (int run = 0; run < session.runs && !workload_interrupted(); run++)
		status = run_once(&session) ?: status;
	if (!session.run.interval_ms)
		output_totals(&session.output, &session.run.times);
	if (session.output_path)
		output_file_close(&session.output_file);
	else if (ferror(stderr))
		die("cannot write the counts");

	return session.save_path || session.baseline_path ? judge(&session, status, limit) : status;
}
