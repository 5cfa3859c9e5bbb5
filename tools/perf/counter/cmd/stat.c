// SPDX-License-Identifier: GPL-2.0
/* perf-counter stat: its options, and the course of a run. */
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "count/compare.h"
#include "count/output.h"
#include "target/workload.h"
#include "util/command.h"
#include "util/util.h"

#define COMMON_EVENTS	"context-switches,cpu-migrations,page-faults," \
			"cycles,instructions,branches,branch-misses"
#define BASELINE_EVENTS	"instructions:u"

#define EXIT_RISEN	1
#define NEVER		UINT64_MAX

static const char help[] =
	"Usage: perf-counter stat [OPTION]... [--] [COMMAND [ARG]...]\n"
	"Count events in a command and its children, or elsewhere while it runs.\n"
	"\n"
	"  -e, --event LIST        instructions:u,{cycles,r00c4},sched:sched_switch\n"
	TARGET_HELP
	"  -i, --no-inherit        leave out new threads and processes\n"
	"  -D, --delay MS          start late; with -1, when the program calls prctl\n"
	"  -r, --repeat N          run N times, and show the mean and its spread\n"
	"  -I, --interval-print MS show the counts of each interval\n"
	"  -A, --no-aggr           show each CPU of -a or -C\n"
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

enum { NO_SCALE = LONG_ONLY, APPEND, SAVE, BASELINE, MAX_INCREASE };

static const struct option options[] = {
	{ "event",		required_argument,	NULL, 'e' },
	TARGET_OPTIONS,
	{ "no-inherit",		no_argument,		NULL, 'i' },
	{ "delay",		required_argument,	NULL, 'D' },
	{ "repeat",		required_argument,	NULL, 'r' },
	{ "interval-print",	required_argument,	NULL, 'I' },
	{ "no-aggr",		no_argument,		NULL, 'A' },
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
	char		**command;
	int		delay_ms, interval_ms, runs;
	const char	*output_path, *save_path, *baseline_path, *max_increase;
	bool		append;

	struct target	target;
	struct counters	counters;
	struct output	output;
	struct times	times;
	struct baseline	baseline;
};

static void take_option(struct session *session, int option)
{
	switch (option) {
	case 'e':
		counters_add(&session->counters, optarg);
		break;
	case 'i':
		session->target.no_inherit = true;
		break;
	case 'D':
		session->delay_ms = parse_number("-D", optarg, -1, INT_MAX);
		break;
	case 'r':
		session->runs = parse_number("-r", optarg, 1, INT_MAX);
		break;
	case 'I':
		session->interval_ms = parse_number("-I", optarg, 1, INT_MAX);
		break;
	case 'A':
		session->counters.per_cpu = true;
		break;
	case NO_SCALE:
		session->counters.unscaled = true;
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

static bool same_file(const char *a, const char *b)
{
	struct stat first, second;

	return a && b && !stat(a, &first) && !stat(b, &second) && S_ISREG(first.st_mode) &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static void check_options(const struct session *session)
{
	const char *separator = session->output.separator;

	if (separator && session->output.json)
		die("-x and -j are different formats; choose one");
	if (separator && (!*separator || strpbrk(separator, "\"\r\n")))
		die("-x: the separator cannot be empty, a quote or a line break; try -x,");
	if (session->counters.per_cpu && !target_is_cpus(&session->target))
		die("-A shows each CPU; add -a or -C");
	if (session->delay_ms < 0 && target_is_cpus(&session->target))
		die("-D -1 waits for a prctl, which acts only on threads; leave out -a and -C");
	if (session->runs > 1 && !session->command[0])
		die("-r repeats a command; give one");
	if (session->interval_ms && (session->runs > 1 || session->save_path ||
				     session->baseline_path))
		die("-I gives no totals, which -r, --save and --baseline need; choose one");
	if (session->max_increase && !session->baseline_path)
		die("--max-increase needs something to compare with; add --baseline FILE");
	if (session->append && !session->output_path)
		die("--append needs a file; add -o FILE");
	if (same_file(session->output_path, session->baseline_path) ||
	    same_file(session->output_path, session->save_path))
		die("-o would overwrite the baseline; give it a file of its own");
}

static void choose_events(struct session *session)
{
	struct counters *counters = &session->counters;

	if (counters->nr_events)
		return;
	for (size_t i = 0; i < session->baseline.nr; i++)
		counters_add(counters, session->baseline.entries[i].event);
	if (counters->nr_events)
		return;

	if (session->save_path)
		counters_add(counters, BASELINE_EVENTS);
	else if (target_is_cpus(&session->target))
		counters_add(counters, "cpu-clock," COMMON_EVENTS);
	else
		counters_add(counters, "task-clock," COMMON_EVENTS);
}

static char *describe(const struct target *target, char **command)
{
	char *text;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	if (!stream)
		die("out of memory");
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

/* Late, so that a mistake in the options costs the user no earlier output. */
static void open_output(struct session *session)
{
	struct output *output = &session->output;

	output->subject = describe(&session->target, session->command);
	output->repeated = session->runs > 1;
	output->file = stderr;
	if (!session->output_path)
		return;
	if (!strcmp(session->output_path, "-"))
		output->file = stdout;
	else
		output->file = fopen(session->output_path, session->append ? "ae" : "we");
	if (!output->file)
		die("cannot write %s: %m", session->output_path);
}

static void show_interval(struct session *session, uint64_t start, uint64_t *previous)
{
	uint64_t now = now_ns();

	counters_collect(&session->counters);
	output_interval(&session->output, &session->counters, now - start, now - *previous);
	counters_clear_results(&session->counters);
	*previous = now;
}

static int milliseconds_until(uint64_t deadline)
{
	uint64_t now = now_ns();

	if (deadline == NEVER)
		return -1;
	return deadline > now ? howmany(deadline - now, NSEC_PER_MSEC) : 0;
}

/* Wait for the end, and on the way serve -D and -I. */
static void follow(struct session *session, struct workload *workload, uint64_t start)
{
	uint64_t interval = session->interval_ms * NSEC_PER_MSEC, previous = start;
	uint64_t delay = MAX(session->delay_ms, 0) * NSEC_PER_MSEC;
	uint64_t enable_at = delay ? start + delay : NEVER;
	uint64_t show_at = interval ? start + interval : NEVER;

	/* Once the output fails, only a command is worth waiting for. */
	while ((workload->pid || !ferror(session->output.file)) &&
	       workload_wait(workload, &session->target, NULL, 0,
			     milliseconds_until(MIN(enable_at, show_at)))) {
		if (now_ns() >= enable_at) {
			counters_enable(&session->counters);
			enable_at = NEVER;
		}
		if (now_ns() >= show_at) {
			show_interval(session, start, &previous);
			show_at = previous + interval - (previous - start) % interval;
		}
	}

	if (!target_is_command(&session->target))
		counters_disable(&session->counters);
	series_add(&session->times.elapsed, now_ns() - start);
	if (interval)
		show_interval(session, start, &previous);
	else
		counters_collect(&session->counters);
}

static uint64_t nanoseconds(const struct timeval *time)
{
	return time->tv_sec * NSEC_PER_SEC + time->tv_usec * 1000ULL;
}

/* Returns the command's exit status. */
static int run_once(struct session *session)
{
	struct workload workload;
	uint64_t start;
	int status;

	workload_prepare(&workload, session->command);
	target_resolve(&session->target, workload.pid);
	counters_open(&session->counters, &session->target);
	if (session->baseline_path)
		require_in_baseline(&session->baseline, &session->counters);
	if (!session->output.file)
		open_output(session);

	start = now_ns();
	if (!session->delay_ms && !target_is_command(&session->target))
		counters_enable(&session->counters);
	workload_start(&workload);
	follow(session, &workload, start);
	counters_close(&session->counters);
	status = workload_finish(&workload);

	if (target_is_command(&session->target)) {
		series_add(&session->times.user, nanoseconds(&workload.usage.ru_utime));
		series_add(&session->times.system, nanoseconds(&workload.usage.ru_stime));
	}
	if (WIFSIGNALED(workload.status) && !workload_interrupted())
		note("%s: %s", session->command[0], strsignal(WTERMSIG(workload.status)));
	return status;
}

/* Counts of a run that broke off would pass any limit, and make a bad baseline. */
static int judge(struct session *session, int status, uint64_t limit)
{
	struct baseline now;

	if (status || (session->command[0] && workload_interrupted())) {
		note("the command did not succeed, so its counts are neither saved nor compared");
		return status ?: 128 + SIGINT;
	}

	baseline_of_results(&now, &session->counters);
	if (session->baseline_path && !compare_counts(&session->baseline, &now, limit))
		status = EXIT_RISEN;
	/* A rise must not become the new baseline by failing once. */
	if (session->save_path &&
	    !(status && same_file(session->save_path, session->baseline_path)))
		baseline_save(&now, session->save_path);
	baseline_free(&now);
	return status;
}

int cmd_stat(int argc, char **argv)
{
	static struct session session = { .runs = 1 };
	int option, status = 0;
	uint64_t limit;

	while ((option = next_option(argc, argv, options, help)) != -1)
		take_option(&session, option);
	session.command = argv + optind;
	session.counters.start_disabled = session.delay_ms;
	check_options(&session);
	limit = parse_percent("--max-increase", session.max_increase ?: "0");
	if (session.baseline_path)
		baseline_load(&session.baseline, session.baseline_path);
	choose_events(&session);

	for (int run = 0; run < session.runs && !workload_interrupted(); run++)
		status = run_once(&session) ?: status;
	if (!session.interval_ms)
		output_totals(&session.output, &session.counters, &session.times);

	if (session.save_path || session.baseline_path)
		status = judge(&session, status, limit);
	if (session.output.file != stderr && session.output.file != stdout)
		xfclose(session.output.file, session.output_path);
	else if (ferror(session.output.file))
		die("cannot write the counts");
	return status;
}
