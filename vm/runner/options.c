// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "runner.h"

#define MAX_TIMEOUT	1e9

static const char usage[] =
	"Usage: perf-counter-vm [OPTION]... [--] [COMMAND [ARG]...]\n"
	"Run a program of this host, or a shell, in a guest that has perf_counter and a PMU.\n"
	"\n"
	"  --pmu MODEL      intel-v4 (default), intel-v2, amd-k7, amd-15h, amd-core, amd-v2;\n"
	"                   intel-v5, intel-v6, intel-hybrid or amd-zen5, which have AVX2;\n"
	"                   intel-tsx, which is intel-v4 with an erratum;\n"
	"                   none, intel-v1 or intel-fake, which perf_counter cannot drive;\n"
	"                   or host, for this machine's own PMU through KVM\n"
	"  --smp N          number of CPUs (1)\n"
	"  --memory MIB     size of memory (1024)\n"
	"  --kernel KERNEL  default, debug, distro, i386, or the path of a bzImage\n"
	"  --append ARGS    add to the kernel's command line\n"
	"  --user           run as an ordinary user, not as root\n"
	"  --discard-tmp    keep what the command does in /tmp from the host\n"
	"  --skid N         deliver overflow interrupts N instructions late (0)\n"
	"  --svm            let an AMD model host guests of its own\n"
	"  --icount         make the guest's clocks count instructions, one a nanosecond\n"
	"  --simulate       simulate cycles and misses, and make the clocks follow them\n"
	"  --repeatable     run the same way each time: fix the clocks, random numbers,\n"
	"                   scheduling and environment\n"
	"  --env NAME[=V]   with --repeatable: pass on or set a variable\n"
	"  --seed N         with --repeatable: choose the random numbers (0)\n"
	"  --hide FILE      with --repeatable: leave FILE out of its directory's listing\n"
	"  --no-snapshot    boot, and neither resume nor keep a snapshot of the booted guest\n"
	"  --timeout S      fail after S seconds (no limit)\n"
	"  --version        show the release\n"
	"  --help           show this text\n"
	"\n"
	"The exit status is the command's; 124 after a timeout; 125 if the guest failed or\n"
	"its kernel warned; 126 or 127 if the command could not be run or found.\n";

static const struct option long_options[] = {
	{ "append",	required_argument,	NULL, 'a' },
	{ "discard-tmp", no_argument,		NULL, 'D' },
	{ "env",	required_argument,	NULL, 'e' },
	{ "hide",	required_argument,	NULL, 'H' },
	{ "help",	no_argument,		NULL, 'h' },
	{ "hurry",	required_argument,	NULL, 'U' },
	{ "icount",	no_argument,		NULL, 'i' },
	{ "kernel",	required_argument,	NULL, 'k' },
	{ "memory",	required_argument,	NULL, 'm' },
	{ "no-snapshot", no_argument,		NULL, 'N' },
	{ "pmu",	required_argument,	NULL, 'p' },
	{ "repeatable",	no_argument,		NULL, 'r' },
	{ "report-fd",	required_argument,	NULL, 'R' },
	{ "seed",	required_argument,	NULL, 'x' },
	{ "simulate",	no_argument,		NULL, 'S' },
	{ "skid",	required_argument,	NULL, 'd' },
	{ "skip-spin",	no_argument,		NULL, 'K' },
	{ "slow-clock",	no_argument,		NULL, 'L' },
	{ "smp",	required_argument,	NULL, 's' },
	{ "svm",	no_argument,		NULL, 'G' },
	{ "timeout",	required_argument,	NULL, 't' },
	{ "user",	no_argument,		NULL, 'u' },
	{ "version",	no_argument,		NULL, 'V' },
	{}
};

static unsigned long parse_number(const char *option, const char *text, unsigned long min,
				  unsigned long max)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	if (!isdigit((unsigned char)*text) || *end || value < min || value > max)
		diex("%s: '%s' is not a number from %lu to %lu", option, text, min, max);
	return value;
}

static double parse_seconds(const char *text)
{
	char *end;
	double value = strtod(text, &end);

	if (end == text || *end || !(value >= 0 && value <= MAX_TIMEOUT))
		diex("--timeout: '%s' is not a number of seconds", text);
	return value;
}

static void append(struct list *list, char *item)
{
	list->items = reallocarray(list->items, list->count + 1, sizeof(item));
	if (!list->items)
		die("cannot store the options");
	list->items[list->count++] = item;
}

static char *parse_variable(char *text)
{
	if (!*text || *text == '=')
		diex("--env: '%s' is not NAME or NAME=VALUE", text);
	if (strchr(text, '='))
		return text;
	if (!getenv(text))
		diex("--env: %s is not set", text);
	return format("%s=%s", text, getenv(text));
}

static void parse_option(struct options *options, int letter)
{
	switch (letter) {
	case 'a':
		options->append = format("%s %s", options->append, optarg);
		break;
	case 'd':
		options->skid = parse_number("--skid", optarg, 0, 1000000);
		break;
	case 'D':
		options->discard_tmp = true;
		break;
	case 'e':
		append(&options->variables, parse_variable(optarg));
		break;
	case 'H':
		append(&options->hidden, optarg);
		break;
	case 'h':
		fputs(usage, stdout);
		exit(EXIT_SUCCESS);
	case 'G':
		options->svm = true;
		break;
	case 'i':
		options->icount = true;
		break;
	case 'k':
		options->kernel = optarg;
		break;
	case 'K':
		options->skip_spin = true;
		break;
	case 'L':
		options->slow_clock = true;
		break;
	case 'm':
		options->memory = parse_number("--memory", optarg, 128, 1024 * 1024);
		break;
	case 'N':
		options->no_snapshot = true;
		break;
	case 'p':
		options->pmu = model_parse(optarg);
		break;
	case 'R':
		options->report_fd = parse_number("--report-fd", optarg, 0, INT_MAX);
		options->simulate = true;
		options->repeatable = true;
		break;
	case 'r':
		options->repeatable = true;
		break;
	case 'S':
		options->simulate = true;
		break;
	case 's':
		options->smp = parse_number("--smp", optarg, 1, 255);
		break;
	case 't':
		options->timeout = parse_seconds(optarg);
		break;
	case 'u':
		options->user = true;
		break;
	case 'U':
		options->hurry = optarg;
		break;
	case 'V':
		puts("perf-counter-vm " VERSION);
		exit(EXIT_SUCCESS);
	case 'x':
		options->seed = parse_number("--seed", optarg, 0, UINT32_MAX);
		break;
	default:
		diex("see --help for the options");
	}
}

static void check_combination(const struct options *options)
{
	if (!strcmp(options->pmu, "host") &&
	    (options->icount || options->skid || options->simulate))
		diex("--icount, --repeatable, --simulate and --skid need an emulated PMU");
	if (options->svm && strncmp(options->pmu, "amd-", strlen("amd-")))
		diex("--svm needs a model of AMD's, such as --pmu amd-v2");
	if (options->repeatable && !options->command)
		diex("--repeatable needs a command");
	if (!options->repeatable &&
	    (options->variables.count || options->hidden.count || options->seed))
		diex("--env, --hide and --seed need --repeatable");
}

void parse_options(struct options *options, int argc, char **argv)
{
	int letter;

	*options = (struct options){
		.pmu = "intel-v4",
		.kernel = "default",
		.append = "",
		.hurry = "",
		.smp = 1,
		.memory = 1024,
		.report_fd = -1,
	};
	while ((letter = getopt_long(argc, argv, "+h", long_options, NULL)) != -1)
		parse_option(options, letter);
	if (optind < argc)
		options->command = argv + optind;

	options->icount |= options->repeatable || options->simulate;
	check_combination(options);
}
