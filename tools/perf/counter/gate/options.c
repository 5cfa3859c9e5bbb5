// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gate/child.h"
#include "gate/guest.h"
#include "gate/list.h"
#include "gate/options.h"
#include "util/command.h"
#include "util/util.h"

#define SEE_HELP	"see 'perf-counter gate --help'"
#define MAX_AT_ONCE	256

static const char help[] =
	"Usage: perf-counter gate --against REV [--build COMMAND] [OPTION]... BENCHMARKS\n"
	"       perf-counter gate {--save FILE | --baseline FILE} [OPTION]... BENCHMARKS\n"
	"       perf-counter gate --compare OLD NEW [OPTION]...\n"
	"BENCHMARKS is '[--] COMMAND [ARG]...' or '--list FILE'.\n"
	"Run commands in a guest that repeats exactly and estimates time. Fail if CPU time,\n"
	"elapsed time or peak memory rose, and say where and why.\n"
	"\n"
	"  --against REV           compare with that revision of git's; both run in a copy\n"
	"  --build COMMAND         build each copy with this command for the shell\n"
	"  --share PATH            put this file or directory, as it is now, in both copies\n"
	"  --save FILE             put this run's costs into a baseline\n"
	"  --baseline FILE         compare them with a baseline\n"
	"  --compare OLD NEW       compare two baselines, and run nothing\n"
	"  --list FILE             run a benchmark for each line: its options and command\n"
	"  --jobs N                run so many at once (one for each of the host's CPUs)\n"
	"  --json FILE             write the comparison as JSON\n"
	"  --markdown FILE         write it as Markdown, for a pull request\n"
	"  --flamegraph FILE       draw it, as SVG\n"
	"\n"
	"These may also stand in a list:\n"
	"  --max-increase PERCENT  allow time and memory to rise by so much (" DEFAULT_LIMIT ")\n"
	"  --max-increase MEASURE=PERCENT\n"
	"                          the limit of cpu_time, elapsed_time, peak_memory or\n"
	"                          instructions, which have none otherwise\n"
	"  --max-increase PATTERN:[MEASURE=]PERCENT\n"
	"                          the same for the benchmarks and regions of that name\n"
	"  --name NAME             the benchmark's name (default; in a list, its command)\n"
	"  --env NAME[=VALUE]      pass on or set a variable\n"
	"  --seed N                choose the random numbers (0)\n"
	"  --pmu MODEL             the processor (intel-v5)\n"
	"  --smp N                 the number of CPUs (the baseline's, or else " DEFAULT_CPUS ")\n"
	"  --kernel KERNEL         the kernel, as for perf-counter-vm\n"
	"  --memory MIB            the size of memory (1024)\n"
	"  --timeout S             fail after S seconds (no limit)\n"
	"\n"
	"The exit status is 1 only after a rise, and 125 if something could not be compared.\n"
	"After a command has failed it is that command's, with 125 in place of 1.\n";

enum {
	/* Those of one benchmark */
	OPT_ENV = LONG_ONLY, OPT_KERNEL, OPT_MAX_INCREASE, OPT_MEMORY, OPT_NAME, OPT_PMU, OPT_SEED,
	OPT_SMP, OPT_TIMEOUT,

	OPT_AGAINST, OPT_BASELINE, OPT_BUILD, OPT_COMPARE, OPT_FLAMEGRAPH, OPT_JOBS, OPT_JSON,
	OPT_LIST, OPT_MARKDOWN, OPT_SAVE, OPT_SHARE,
};

/* In the order of the above. */
static const struct option known[] = {
	{ "env",		required_argument, NULL, OPT_ENV },
	{ "kernel",		required_argument, NULL, OPT_KERNEL },
	{ "max-increase",	required_argument, NULL, OPT_MAX_INCREASE },
	{ "memory",		required_argument, NULL, OPT_MEMORY },
	{ "name",		required_argument, NULL, OPT_NAME },
	{ "pmu",		required_argument, NULL, OPT_PMU },
	{ "seed",		required_argument, NULL, OPT_SEED },
	{ "smp",		required_argument, NULL, OPT_SMP },
	{ "timeout",		required_argument, NULL, OPT_TIMEOUT },
	{ "against",		required_argument, NULL, OPT_AGAINST },
	{ "baseline",		required_argument, NULL, OPT_BASELINE },
	{ "build",		required_argument, NULL, OPT_BUILD },
	{ "compare",		required_argument, NULL, OPT_COMPARE },
	{ "flamegraph",		required_argument, NULL, OPT_FLAMEGRAPH },
	{ "jobs",		required_argument, NULL, OPT_JOBS },
	{ "json",		required_argument, NULL, OPT_JSON },
	{ "list",		required_argument, NULL, OPT_LIST },
	{ "markdown",		required_argument, NULL, OPT_MARKDOWN },
	{ "save",		required_argument, NULL, OPT_SAVE },
	{ "share",		required_argument, NULL, OPT_SHARE },
	{}
};

/* The launcher may run in another directory. */
static const char *kernel_from_anywhere(const char *kernel)
{
	char *cwd = *kernel != '/' && strchr(kernel, '/') ? getcwd(NULL, 0) : NULL;
	const char *path = cwd ? xasprintf("%s/%s", cwd, kernel) : kernel;

	free(cwd);
	return path;
}

static void take_job_option(struct job *job, int option)
{
	switch (option) {
	case OPT_MAX_INCREASE:
		job->limits = limits_add(job->limits, optarg);
		break;
	case OPT_SMP:
		job->cpus = optarg;
		break;
	case OPT_NAME:
		job->name = optarg;
		break;
	case OPT_KERNEL:
		guest_add_option(&job->launcher, "--kernel", kernel_from_anywhere(optarg));
		break;
	default:
		if (option == OPT_ENV)
			buffer_add(&job->variables, &optarg, sizeof(optarg));
		/* The launcher checks the rest. */
		guest_add_option(&job->launcher, xasprintf("--%s", known[option - LONG_ONLY].name),
				 optarg);
	}
}

static void take_option(struct gate_options *options, int option, int argc, char **argv)
{
	const char **const texts[] = {
		[OPT_AGAINST] = &options->checkout.revision, [OPT_BASELINE] = &options->baseline,
		[OPT_BUILD] = &options->checkout.build, [OPT_COMPARE] = &options->baseline,
		[OPT_FLAMEGRAPH] = &options->flame_graph, [OPT_JSON] = &options->json,
		[OPT_LIST] = &options->list, [OPT_MARKDOWN] = &options->markdown,
		[OPT_SAVE] = &options->save,
	};

	if (option < OPT_AGAINST)
		take_job_option(&options->common, option);
	else if (option == OPT_JOBS)
		options->nr_at_once = parse_number("--jobs", optarg, 1, MAX_AT_ONCE);
	else if (option == OPT_SHARE)
		buffer_add(&options->checkout.shared, &optarg, sizeof(optarg));
	else if (option == OPT_LIST && options->list)
		die("give only one --list");
	else
		*texts[option] = optarg;

	if (option != OPT_COMPARE)
		return;
	if (optind == argc || !strncmp(argv[optind], "--", 2))
		die("--compare needs two files, the old baseline and the new");
	options->compared = argv[optind++];
}

static void check_combination(const struct gate_options *options, bool has_command)
{
	const struct checkout *checkout = &options->checkout;
	bool compares = options->baseline || checkout->revision;

	if (!compares && !options->save)
		die("give --save or --baseline, or --against or --compare; " SEE_HELP);
	if (options->baseline && checkout->revision)
		die("give only one of --against, --baseline and --compare");
	if (!checkout->revision && (checkout->build || checkout->shared.size))
		die("--build and --share need --against");
	if (!compares && (options->common.limits || options->json || options->markdown ||
			  options->flame_graph))
		die("--max-increase, --json, --markdown and --flamegraph need --baseline");
	if (options->compared && (has_command || options->save))
		die("--compare runs nothing, so it takes no command and no --save");
	if (options->list && (has_command || options->common.name))
		die("with --list, the commands and their names go into the list");
	if (!has_command && !options->list && !options->compared)
		die("give a command to run, or --list; " SEE_HELP);
}

static void add_job(struct gate_options *options, struct job job)
{
	json_t *name = json_string(job.name);

	if (!json_string_length(name))
		die("--name needs some text, in UTF-8, and got '%s'", job.name);
	json_decref(name);
	options->jobs = grow_array(options->jobs, options->nr_jobs, sizeof(job));
	options->jobs[options->nr_jobs++] = job;
}

static char *join(char **words)
{
	struct buffer text = {};

	for (; *words; words++) {
		buffer_add(&text, *words, strlen(*words));
		buffer_add(&text, words[1] ? " " : "", 1);
	}
	return text.data;
}

static struct job parse_line(const struct job *common, const struct list_line *line)
{
	struct job job = { .cpus = common->cpus, .limits = common->limits };
	int option;

	buffer_add(&job.launcher, common->launcher.data, common->launcher.size);
	buffer_add(&job.variables, common->variables.data, common->variables.size);
	optind = 0;
	while ((option = next_option(line->argc, line->argv, known, help)) != -1) {
		if (option >= OPT_AGAINST)
			die("%s: --%s belongs on the command line", line->place,
			    known[option - LONG_ONLY].name);
		take_job_option(&job, option);
	}
	job.command = line->argv + optind;
	if (job.name && !*job.command)
		die("%s: --name needs a command", line->place);
	if (*job.command && strchr(*job.command, '=') && !strchr(*job.command, '/'))
		die("%s: no shell runs it; write --env before a variable", line->place);
	return job;
}

/* A line with no command has options for the lines after it. */
static void read_list(struct gate_options *options)
{
	size_t nr_lines;
	const struct list_line *line = list_read(options->list, &nr_lines);

	options->places = allocated(json_object());
	for (; nr_lines--; line++) {
		struct job job = parse_line(&options->common, line);

		if (!*job.command) {
			options->common = job;
			continue;
		}
		for (struct limit *at = job.limits; at != options->common.limits; at = at->earlier)
			at->is_own = true;
		job.name = job.name ?: join(job.command);
		add_job(options, job);
		if (json_object_get(options->places, job.name))
			die("%s: an earlier line is also called '%s'; give one a --name",
			    line->place, job.name);
		json_object_set_new(options->places, job.name, json_integer(options->nr_jobs));
	}
	if (!options->nr_jobs && !options->compared)
		die("the list %s has no command", options->list);
}

struct buffer gate_options_names_in(const char *list)
{
	struct gate_options options = { .list = list };
	int names = child_file();
	pid_t pid = child_start();

	if (pid) {
		child_wait(&pid);
		return child_file_take(names);
	}
	read_list(&options);
	for (size_t i = 0; i < options.nr_jobs; i++)
		dprintf(names, "%s%c", options.jobs[i].name, '\0');
	exit(EXIT_SUCCESS);
}

static size_t count_cpus(void)
{
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus) || CPU_COUNT(&cpus) > MAX_AT_ONCE)
		return MAX_AT_ONCE;
	return CPU_COUNT(&cpus);
}

void gate_options_parse(struct gate_options *options, int argc, char **argv)
{
	struct job *common = &options->common;
	int option;

	options->nr_at_once = count_cpus();
	guest_add_option(&common->launcher, "--pmu", "intel-v5");
	while ((option = next_option(argc, argv, known, help)) != -1)
		take_option(options, option, argc, argv);
	check_combination(options, optind < argc);

	if (options->list) {
		read_list(options);
	} else if (!options->compared) {
		common->name = common->name ?: "default";
		common->command = argv + optind;
		add_job(options, *common);
	}
}
