// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <limits.h>
#include <string.h>

#include "count/options.h"
#include "util/command.h"
#include "util/util.h"

static const char help[] =
	"Usage: perf-counter stat [OPTION]... [--] [COMMAND [ARG]...]\n"
	"Count events in a command and its children, or elsewhere while it runs.\n"
	"Each region that the command marks by name is also counted by itself.\n"
	"\n"
	"  -e, --event LIST        instructions:u,{cycles,r00c4},sched:sched_switch\n"
	"  -d, --detailed          add cache events; twice or three times for more\n"
	"      --topdown           show what became of the core's issue slots\n"
	"      --all-user          count user mode, where an event names no mode\n"
	"      --all-kernel        count kernel mode, likewise\n"
	TARGET_HELP
	"  -G, --cgroup LIST       count in one cgroup, or in one for each event\n"
	"      --for-each-cgroup LIST  count all events in each: a,b or '^system.slice/'\n"
	"  -i, --no-inherit        leave out new threads and processes\n"
	"  -D, --delay MS          start late; with -1, at a prctl or by --control\n"
	"      --control HOW       obey enable and disable: fifo:IN[,ACK] or fd:IN[,ACK]\n"
	"      --timeout MS        stop counting after MS, and end the command\n"
	"  -r, --repeat N          run N times, and show the mean and its spread\n"
	"  -I, --interval-print MS show the counts of each interval\n"
	"      --interval-count N  stop after N intervals\n"
	"      --summary           show the totals after the intervals\n"
	"      --no-csv-summary    in CSV, give the totals no column for the time\n"
	"  -A, --no-aggr           show each CPU of -a or -C\n"
	"      --per-core          show each core; or --per-die, --per-socket, --per-node\n"
	"      --per-thread        show each thread of -p, -t or -a\n"
	"      --per-core-type     show each kind of core of a hybrid CPU\n"
	"      --no-scale          show counts that took turns as they are\n"
	"      --no-big-num        put no commas between the thousands\n"
	"  -v, --verbose           say which back end counts each event\n"
	"  -x, --field-separator S write CSV\n"
	"  -j, --json              write a JSON object on each line\n"
	"  -o, --output FILE       write there, and not to standard error\n"
	"      --append            keep what is in that file\n"
	"      --log-fd N          write to this descriptor\n"
	"      --save FILE         save the counts as a baseline\n"
	"      --baseline FILE     fail if a count has risen above the saved one\n"
	"      --max-increase PCT  allow a rise of this many percent (0)\n"
	"\n"
	"The exit status is the command's; else 1 if a count has risen too far; 125 if\n"
	"perf-counter failed; 126 or 127 if the command could not be run or found.\n";

#define LACKING \
	"-b --bpf-prog --bpf-counters --bpf-attr-map -g --group " \
	"-M --metrics --metric-only --metric-no-group --metric-no-merge --metric-no-threshold " \
	"-n --null -S --sync -T --transaction --affinity --no-affinity --cputype --filter " \
	"--hide-zero-events --hybrid-merge --interval-clear --iostat --no-merge --per-cache " \
	"--per-cluster --percore-show-thread --pfm-events --pmu-filter --post --pre --quiet " \
	"--record-tpebs --smi-cost --table --td-level --tpebs-mode"

enum {
	ALL_KERNEL = LONG_ONLY, ALL_USER, APPEND, BASELINE, CONTROL, EACH_CGROUP, INTERVAL_COUNT,
	LOG_FD, MAX_INCREASE, NO_BIG_NUM, NO_CSV_SUMMARY, NO_SCALE, PER_CORE_TYPE, SAVE, SCALE,
	SUMMARY, TIMEOUT, TOPDOWN,
	SPLIT_BY,	/* plus one of enum split */
};

static const struct option table[] = {
	{ "event",		required_argument,	NULL, 'e' },
	{ "detailed",		no_argument,		NULL, 'd' },
	{ "topdown",		no_argument,		NULL, TOPDOWN },
	{ "all-user",		no_argument,		NULL, ALL_USER },
	{ "all-kernel",		no_argument,		NULL, ALL_KERNEL },
	TARGET_OPTIONS,
	{ "cgroup",		required_argument,	NULL, 'G' },
	{ "for-each-cgroup",	required_argument,	NULL, EACH_CGROUP },
	{ "no-inherit",		no_argument,		NULL, 'i' },
	{ "delay",		required_argument,	NULL, 'D' },
	{ "control",		required_argument,	NULL, CONTROL },
	{ "timeout",		required_argument,	NULL, TIMEOUT },
	{ "repeat",		required_argument,	NULL, 'r' },
	{ "interval-print",	required_argument,	NULL, 'I' },
	{ "interval-count",	required_argument,	NULL, INTERVAL_COUNT },
	{ "summary",		no_argument,		NULL, SUMMARY },
	{ "no-csv-summary",	no_argument,		NULL, NO_CSV_SUMMARY },
	{ "no-aggr",		no_argument,		NULL, 'A' },
	{ "per-core",		no_argument,		NULL, SPLIT_BY + SPLIT_CORE },
	{ "per-die",		no_argument,		NULL, SPLIT_BY + SPLIT_DIE },
	{ "per-socket",		no_argument,		NULL, SPLIT_BY + SPLIT_SOCKET },
	{ "per-node",		no_argument,		NULL, SPLIT_BY + SPLIT_NODE },
	{ "per-thread",		no_argument,		NULL, SPLIT_BY + SPLIT_THREAD },
	{ "per-core-type",	no_argument,		NULL, PER_CORE_TYPE },
	{ "scale",		no_argument,		NULL, SCALE },
	{ "no-scale",		no_argument,		NULL, NO_SCALE },
	{ "big-num",		no_argument,		NULL, 'B' },
	{ "no-big-num",		no_argument,		NULL, NO_BIG_NUM },
	{ "verbose",		no_argument,		NULL, 'v' },
	{ "field-separator",	required_argument,	NULL, 'x' },
	{ "json",		no_argument,		NULL, 'j' },
	{ "json-output",	no_argument,		NULL, 'j' },
	{ "output",		required_argument,	NULL, 'o' },
	{ "append",		no_argument,		NULL, APPEND },
	{ "log-fd",		required_argument,	NULL, LOG_FD },
	{ "save",		required_argument,	NULL, SAVE },
	{ "baseline",		required_argument,	NULL, BASELINE },
	{ "max-increase",	required_argument,	NULL, MAX_INCREASE },
	{}
};

static FILE *open_log(const char *number)
{
	int fd = parse_number("--log-fd", number, 0, INT_MAX);
	FILE *log = fdopen(fd, "w");

	if (!log)
		die("--log-fd: descriptor %d is not open for writing", fd);
	return log;
}

/* Those that say what is counted, and when. False if @option is another. */
static bool take_counting_option(struct stat_options *options, int option)
{
	switch (option) {
	case 'e':
		events_add(&options->events, optarg);
		break;
	case 'd':
		options->detail++;
		break;
	case TOPDOWN:
		options->topdown = true;
		break;
	case ALL_USER:
		options->all_user = true;
		break;
	case ALL_KERNEL:
		options->all_kernel = true;
		break;
	case PER_CORE_TYPE:
		options->per_core_type = true;
		break;
	case 'G':
		cgroup_choice_add(&options->target.cgroups, optarg, options->events.nr);
		break;
	case EACH_CGROUP:
		options->each_cgroup = optarg;
		break;
	case 'i':
		options->target.no_inherit = true;
		break;
	case 'D':
		options->run.delay_ms = parse_number("-D", optarg, -1, INT_MAX);
		break;
	case CONTROL:
		control_open(&options->run.control, optarg);
		break;
	case TIMEOUT:
		options->run.timeout_ms = parse_number("--timeout", optarg, 1, INT_MAX);
		break;
	case 'r':
		options->runs = parse_number("-r", optarg, 1, INT_MAX);
		break;
	case 'I':
		options->run.interval_ms = parse_number("-I", optarg, 1, INT_MAX);
		break;
	case INTERVAL_COUNT:
		options->run.max_intervals = parse_number("--interval-count", optarg, 1, INT_MAX);
		break;
	default:
		return target_option(&options->target, option, optarg);
	}
	return true;
}

static void take_output_option(struct stat_options *options, int option)
{
	switch (option) {
	case SUMMARY:
		options->summary = true;
		break;
	case NO_CSV_SUMMARY:
		options->no_csv_summary = true;
		break;
	case SCALE:
	case NO_SCALE:
		options->results.unscaled = option == NO_SCALE;
		break;
	case 'B':
	case NO_BIG_NUM:
		options->output.plain_numbers = option == NO_BIG_NUM;
		break;
	case 'v':
		options->verbose = true;
		break;
	case 'x':
		options->output.separator = strcmp(optarg, "\\t") ? optarg : "\t";
		break;
	case 'j':
		options->output.json = true;
		break;
	case 'o':
		options->output_path = optarg;
		break;
	case APPEND:
		options->append = true;
		break;
	case LOG_FD:
		options->log = open_log(optarg);
		break;
	case SAVE:
		options->save_path = optarg;
		break;
	case BASELINE:
		options->baseline_path = optarg;
		break;
	case MAX_INCREASE:
		options->max_increase = optarg;
		break;
	default:
		options->results.split = option == 'A' ? SPLIT_CPU : option - SPLIT_BY;
	}
}

static void settle_cgroups(struct stat_options *options)
{
	if (!options->target.cgroups.named.nr && !options->each_cgroup)
		return;
	if (options->target.cgroups.named.nr && options->each_cgroup)
		die("-G and --for-each-cgroup both say which cgroups count; choose one");
	if (options->results.split == SPLIT_THREAD)
		die("a cgroup is counted as a whole; leave out --per-thread");
	target_suit_cgroups(&options->target);
}

static void check_counting(const struct stat_options *options)
{
	const struct target *target = &options->target;
	enum split split = options->results.split;
	const struct run *run = &options->run;

	if (options->all_user && options->all_kernel)
		die("--all-user and --all-kernel leave nothing to count; choose one");
	if (split == SPLIT_CPU && !target_is_cpus(target))
		die("-A shows each CPU; add -a or -C");
	if (split_adds_cpus(split) && !target_is_cpus(target))
		die("--per-%s adds up CPUs; add -a or -C", split_key(split));
	if (split == SPLIT_THREAD && (target->cpus || target_is_command(target)))
		die("--per-thread shows the threads that exist at the start; add -p, -t or -a");
	if (run->delay_ms < 0 && target_is_cpus(target) && !run->control.wanted)
		die("-D -1 waits for a prctl, which acts only on threads; add --control");
	if (options->runs > 1 && !run->command[0])
		die("-r repeats a command; give one");
	if (run->max_intervals && !run->interval_ms)
		die("--interval-count needs intervals; add -I MS");
	if (run->interval_ms && (options->runs > 1 || options->save_path || options->baseline_path))
		die("-I gives no totals that -r, --save and --baseline could use; choose one");
}

static void check_output(const struct stat_options *options)
{
	const char *separator = options->output.separator;

	if (separator && options->output.json)
		die("-x and -j are different formats; choose one");
	if (separator && (!*separator || strpbrk(separator, "\"\r\n")))
		die("-x: the separator cannot be empty, a quote or a line break; try -x,");
	if (options->max_increase && !options->baseline_path)
		die("--max-increase needs something to compare with; add --baseline FILE");
	if (options->output_path && options->log)
		die("-o and --log-fd both say where to write; choose one");
	if (options->append && !options->output_path && !options->log)
		die("--append needs a file; add -o FILE");
}

static void pass_on(struct stat_options *options)
{
	struct target *target = &options->target;
	struct run *run = &options->run;

	target->online_only = split_adds_cpus(options->results.split);
	target->each_thread = options->results.split == SPLIT_THREAD;
	if (target->each_thread && target->all_cpus && !target_is_tasks(target)) {
		target->all_cpus = false;
		target->all_threads = true;
		options->output.hides_zeros = true;
	}

	run->counters = (struct counters){
		.events = &options->events,
		.target = target,
		.results = &options->results,
		.start_disabled = run->delay_ms,
		.switched = run->control.wanted,
	};
	run->output = &options->output;
	options->output.results = &options->results;
	options->output.repeated = options->runs > 1;
	options->output.marks_summary = options->summary && !options->no_csv_summary;
}

void stat_options_parse(struct stat_options *options, int argc, char **argv)
{
	int option;

	*options = (struct stat_options){ .runs = 1 };
	while ((option = next_perf_option(argc, argv, table, help, LACKING)) != -1)
		if (!take_counting_option(options, option))
			take_output_option(options, option);
	options->run.command = argv + optind;
	settle_cgroups(options);
	check_counting(options);
	check_output(options);
	pass_on(options);
}
