// SPDX-License-Identifier: GPL-2.0
/* perf-counter gate: save what a command costs, or hold that against a baseline. */
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "count/regions.h"
#include "gate/file.h"
#include "gate/run.h"
#include "gate/summary.h"
#include "gate/words.h"
#include "util/command.h"
#include "util/output_file.h"
#include "util/util.h"

#define DEFAULT_CPUS	"4"

static const char help[] =
	"Usage: perf-counter gate --save FILE [OPTION]... [--] COMMAND [ARG]...\n"
	"       perf-counter gate --baseline FILE [OPTION]... [--] COMMAND [ARG]...\n"
	"Run a command in a guest that repeats exactly and estimates time. Fail if its CPU\n"
	"time, elapsed time or peak memory rose, and say where and why.\n"
	"\n"
	"  --save FILE             put this run's costs into a baseline\n"
	"  --baseline FILE         compare them with a baseline\n"
	"  --max-increase PERCENT  allow those three to rise by so much (" DEFAULT_LIMIT ")\n"
	"  --max-increase MEASURE=PERCENT\n"
	"                          the limit of cpu_time, elapsed_time, peak_memory or\n"
	"                          instructions, which have none otherwise\n"
	"  --name NAME             the benchmark's name, for a file that holds many (default)\n"
	"  --json FILE             write the comparison as JSON\n"
	"  --markdown FILE         write it as Markdown, for a pull request\n"
	"  --env NAME[=VALUE]      pass on or set a variable\n"
	"  --seed N                choose the random numbers (0)\n"
	"  --pmu MODEL             the processor (intel-v5)\n"
	"  --smp N                 the number of CPUs (the baseline's, or else " DEFAULT_CPUS ")\n"
	"  --kernel KERNEL         the kernel, as for perf-counter-vm\n"
	"  --memory MIB            the size of memory (1024)\n"
	"  --timeout S             fail after S seconds (no limit)\n"
	"\n"
	"The exit status is 1 after a rise, 125 if nothing could be compared, and the\n"
	"command's own if that failed.\n";

enum {
	OPT_BASELINE = LONG_ONLY, OPT_ENV, OPT_JSON, OPT_KERNEL, OPT_MARKDOWN, OPT_MAX_INCREASE,
	OPT_MEMORY, OPT_NAME, OPT_PMU, OPT_SAVE, OPT_SEED, OPT_SMP, OPT_TIMEOUT,
};

/* In the order of the above. */
static const struct option options[] = {
	{ "baseline",		required_argument, NULL, OPT_BASELINE },
	{ "env",		required_argument, NULL, OPT_ENV },
	{ "json",		required_argument, NULL, OPT_JSON },
	{ "kernel",		required_argument, NULL, OPT_KERNEL },
	{ "markdown",		required_argument, NULL, OPT_MARKDOWN },
	{ "max-increase",	required_argument, NULL, OPT_MAX_INCREASE },
	{ "memory",		required_argument, NULL, OPT_MEMORY },
	{ "name",		required_argument, NULL, OPT_NAME },
	{ "pmu",		required_argument, NULL, OPT_PMU },
	{ "save",		required_argument, NULL, OPT_SAVE },
	{ "seed",		required_argument, NULL, OPT_SEED },
	{ "smp",		required_argument, NULL, OPT_SMP },
	{ "timeout",		required_argument, NULL, OPT_TIMEOUT },
	{}
};

struct output {
	const char *option, *path;	/* NULL unless it was given */
	struct output_file file;
};

struct gate {
	const char *baseline, *cpus;
	bool has_limit;
	struct output save, json, markdown;
	struct buffer launcher;		/* its arguments */
	struct buffer variables;	/* the values of --env */
	struct verdict verdict;
};

static void take_option(struct gate *gate, int option)
{
	switch (option) {
	case OPT_BASELINE:
		gate->baseline = optarg;
		break;
	case OPT_MAX_INCREASE:
		limits_parse(&gate->verdict.limits, optarg);
		gate->has_limit = true;
		break;
	case OPT_SMP:
		gate->cpus = optarg;
		break;
	case OPT_NAME:
		gate->verdict.name = optarg;
		break;
	case OPT_SAVE:
		gate->save = (struct output){ .option = "--save", .path = optarg };
		break;
	case OPT_JSON:
		gate->json = (struct output){ .option = "--json", .path = optarg };
		break;
	case OPT_MARKDOWN:
		gate->markdown = (struct output){ .option = "--markdown", .path = optarg };
		break;
	default:
		if (option == OPT_ENV)
			buffer_add(&gate->variables, &optarg, sizeof(optarg));
		/* The launcher checks the rest. */
		guest_add_option(&gate->launcher,
				 xasprintf("--%s", options[option - LONG_ONLY].name), optarg);
	}
}

static char **parse_arguments(struct gate *gate, int argc, char **argv)
{
	json_t *name;
	int option;

	guest_add_option(&gate->launcher, "--pmu", "intel-v5");
	guest_add_option(&gate->launcher, "--env", MARK_EVENTS_VARIABLE "=" REGION_EVENTS);
	while ((option = next_option(argc, argv, options, help)) != -1)
		take_option(gate, option);

	if (!gate->baseline && !gate->save.path)
		die("give --save or --baseline; see 'perf-counter gate --help'");
	if (!gate->baseline && (gate->has_limit || gate->json.path || gate->markdown.path))
		die("--max-increase, --json and --markdown need --baseline");
	name = json_string(gate->verdict.name);
	if (!json_string_length(name))
		die("--name needs some text, in UTF-8");
	json_decref(name);
	if (optind == argc)
		die("give a command to run; see 'perf-counter gate --help'");
	return argv + optind;
}

/* A program that lists its directory, as Python does, would count our files too. */
static void keep_unlisted(struct gate *gate, const char *path)
{
	if (path)
		guest_add_option(&gate->launcher, "--hide", path);
}

static void hide_other_baselines(struct gate *gate)
{
	glob_t found;

	if (glob("*.json", 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (gate_file_is_ours(found.gl_pathv[i]))
			keep_unlisted(gate, xstrdup(found.gl_pathv[i]));
	globfree(&found);
}

static void open_output(struct gate *gate, struct output *output)
{
	if (!output->path)
		return;
	output_file_open(&output->file, output->option, output->path, OUTPUT_WHOLE);
	keep_unlisted(gate, output->path);
}

static void open_outputs(struct gate *gate)
{
	/* This one may be the baseline. */
	open_output(gate, &gate->save);
	if (gate->baseline)
		output_file_protect(open(gate->baseline, O_PATH | O_CLOEXEC), "the baseline");
	open_output(gate, &gate->json);
	open_output(gate, &gate->markdown);
	keep_unlisted(gate, gate->baseline);
	hide_other_baselines(gate);
}

static void record_variables(const struct gate *gate, struct benchmark *benchmark)
{
	char **variables = (char **)gate->variables.data;

	for (size_t i = 0; i < buffer_count(&gate->variables, char *); i++) {
		char *text = strchr(variables[i], '=') ? xstrdup(variables[i]) :
			     xasprintf("%s=%s", variables[i], getenv(variables[i]) ?: "");

		benchmark_add_setting(benchmark, "$", text, '=');
		free(text);
	}
}

static void summarise(const struct verdict *verdict, struct output *output,
		      void (*put)(const struct verdict *verdict, FILE *out))
{
	if (!output->path)
		return;
	put(verdict, output_file_start(&output->file));
	output_file_close(&output->file);
}

static bool compare(struct gate *gate, const struct benchmark *old, const struct benchmark *new)
{
	require_same_settings(old, new);
	verdict_reach(&gate->verdict, old, new);
	summary_put_text(&gate->verdict, stderr);
	summarise(&gate->verdict, &gate->json, summary_put_json);
	summarise(&gate->verdict, &gate->markdown, summary_put_markdown);
	return gate->verdict.passed;
}

static void save(struct gate *gate, json_t *file, const struct benchmark *benchmark)
{
	const struct costs *totals = &benchmark->totals;

	gate_file_set(file, gate->verdict.name, benchmark);
	gate_file_write(file, output_file_start(&gate->save.file));
	output_file_close(&gate->save.file);
	note("saved '%s' in %s: an estimated %s of CPU time, %s elapsed, %s of memory",
	     gate->verdict.name, gate->save.path, words_of_cost(totals, COST_CPU_TIME).text,
	     words_of_cost(totals, COST_ELAPSED_TIME).text,
	     words_of_cost(totals, COST_PEAK_MEMORY).text);
}

int cmd_gate(int argc, char **argv)
{
	static struct gate gate = { .verdict.name = "default" };
	char **command = parse_arguments(&gate, argc, argv);
	static struct benchmark old, new;
	json_t *file;
	int status;

	benchmark_set_command(&new, command);
	if (gate.baseline) {
		gate_file_get(gate_file_load(gate.baseline), gate.baseline, gate.verdict.name,
			      &old);
		require_same_command(&old, &new);
	}
	open_outputs(&gate);
	/* A stream has no target, and no earlier benchmarks to keep. */
	file = gate_file_load_or_new(gate.save.file.target);

	guest_add_option(&gate.launcher, "--smp",
			 gate.cpus ?: benchmark_setting(&old, "smp") ?: DEFAULT_CPUS);
	status = run_benchmark(&new, &gate.launcher, command, gate.save.path);
	if (status) {
		note("the run failed with status %d, so nothing was saved or compared", status);
		return status;
	}
	record_variables(&gate, &new);

	if (gate.baseline && !compare(&gate, &old, &new))
		return EXIT_FAILURE;
	if (gate.save.path)
		save(&gate, file, &new);
	return 0;
}
