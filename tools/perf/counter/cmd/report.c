// SPDX-License-Identifier: GPL-2.0
/* perf-counter report: what a recording holds. */
#include <stdlib.h>
#include <string.h>

#include "report/firefox.h"
#include "report/flame.h"
#include "report/input.h"
#include "report/show.h"
#include "report/table.h"
#include "util/json.h"
#include "util/output_file.h"
#include "util/util.h"

static const char help[] =
	"Usage: perf-counter report [OPTION]...\n"
	"Show where the samples of a recording fell.\n"
	"\n"
	"  -i, --input FILE        the recording; the default is perf.data\n"
	"  -s, --sort KEYS         sum by command, thread, object, symbol, srcline or cgroup;\n"
	"                          after record --wall also by state, waker or call\n"
	"  -g, --callers           show callers; the default after record -g\n"
	"      --no-callers        do not; also -g none\n"
	"      --children          add to each function what it calls\n"
	INPUT_HELP
	"  -t, --field-separator S print CSV\n"
	"      --folded            print a line for each stack, for other viewers\n"
	"      --firefox FILE      write a timeline of each thread, for the Firefox Profiler\n"
	"\n"
	"  -c, --comms NAMES       only these commands\n"
	"  -C, --cpu CPUS          only these CPUs, such as 0,2-3\n"
	FILTER_HELP;

enum {
	OPTION_NO_CALLERS = OPTION_AFTER_INPUT,
	OPTION_CHILDREN,
	OPTION_NO_CHILDREN,
	OPTION_FOLDED,
	OPTION_FIREFOX,
	OPTION_STDIO,
};

static const struct option options[] = {
	INPUT_OPTIONS,
	{ "input",		required_argument,	NULL, 'i' },
	{ "sort",		required_argument,	NULL, 's' },
	{ "callers",		no_argument,		NULL, 'g' },
	{ "no-callers",		no_argument,		NULL, OPTION_NO_CALLERS },
	{ "children",		no_argument,		NULL, OPTION_CHILDREN },
	{ "no-children",	no_argument,		NULL, OPTION_NO_CHILDREN },
	{ "field-separator",	required_argument,	NULL, 't' },
	{ "folded",		no_argument,		NULL, OPTION_FOLDED },
	{ "firefox",		required_argument,	NULL, OPTION_FIREFOX },
	{ "comms",		required_argument,	NULL, 'c' },
	{ "cpu",		required_argument,	NULL, 'C' },
	/* These ask perf for what is always so here. */
	{ "stdio",		no_argument,		NULL, OPTION_STDIO },
	{ "show-nr-samples",	no_argument,		NULL, 'n' },
	{}
};

/* The options of perf report that this lacks. */
#define LACKING \
	"-b -D -F -f -G -H -I -k -M -m -p -q -T -U -v -w -x --addr2line --addr2line-style " \
	"--asm-raw --branch-history --branch-stack --call-graph --column-widths --demangle " \
	"--demangle-kernel --disable-order --disassembler-style --dump-raw-trace " \
	"--exclude-other --fields --force --full-source-path --group --group-sort-idx --gtk " \
	"--header --header-only --hide-unresolved --hierarchy --ignore-callees --ignore-vmlinux " \
	"--inverted --itrace --latency --max-stack --mem-mode --mmaps --modules --ns --objdump " \
	"--parallelism --parent --percent-type --prefix --prefix-strip --pretty --quiet " \
	"--raw-trace --samples --show-cpu-utilization --show-info --show-on-off-events " \
	"--show-ref-call-graph --show-total-period --showcpuutilization --skip-empty " \
	"--socket-filter --source --stats --stdio-color --stitch-lbr --switch-off --switch-on " \
	"--symbol-filter --tasks --threads --time-quantum --total-cycles --tui --unwind-style " \
	"--verbose --vmlinux"

struct report {
	const char *path;
	struct input_options options;
	struct view view;
	bool no_callers;
	const char *separator;
	bool folded;
	const char *firefox;

	struct input input;
};

static void take_option(struct report *report, int option, char **argv)
{
	switch (option) {
	case 'i':
		report->path = optarg;
		break;
	case 's':
		view_set_columns(&report->view, optarg);
		break;
	case 'g':
		if (argv[optind] && *argv[optind] != '-' && strcmp(argv[optind], "none"))
			die("report lacks perf's -g %s; -g takes only none. See also --folded",
			    argv[optind]);
		report->no_callers = argv[optind] && !strcmp(argv[optind], "none");
		report->view.callers = !report->no_callers;
		optind += report->no_callers;
		break;
	case OPTION_NO_CALLERS:
		report->no_callers = true;
		report->view.callers = false;
		break;
	case OPTION_CHILDREN:
	case OPTION_NO_CHILDREN:
		report->view.children = option == OPTION_CHILDREN;
		break;
	case 't':
		report->separator = optarg;
		break;
	case OPTION_FOLDED:
		report->folded = true;
		break;
	case OPTION_FIREFOX:
		report->firefox = optarg;
		break;
	case 'c':
	case 'C':
		input_option(&report->options, option == 'c' ? OPTION_COMMS : OPTION_CPU, optarg);
		break;
	default:
		input_option(&report->options, option, optarg);
	}
}

static void parse_options(struct report *report, int argc, char **argv)
{
	const struct input_options *shared = &report->options;
	int option;

	while ((option = next_perf_option(argc, argv, options, help, LACKING)) != -1)
		take_option(report, option, argv);
	report->view.min_share = shared->min_share;
	report->view.full_names = shared->full_names;

	if (optind < argc)
		die("unexpected '%s'; name a recording with -i", argv[optind]);
	if (shared->json + !!report->separator + report->folded + !!shared->flamegraph +
	    !!report->firefox > 1)
		die("give only one of -j, -t, --folded, --flamegraph and --firefox");
	if (report->separator && !*report->separator)
		die("-t needs a separator, such as a comma");
}

static void read_profile(struct report *report)
{
	bool any_chains = input_has_chains(&report->input), drawn = report->options.flamegraph;
	struct profile *profile = &report->input.profile;
	struct view *view = &report->view;

	if (!any_chains && (view->callers || view->children || drawn))
		note("%s has no callers; record -g records them", report->path);
	else if (!any_chains && profile_has_wall(profile))
		note("%s has no callers, so it seldom shows who waits; record -g records them",
		     report->path);
	view->callers = any_chains && !report->no_callers && !report->separator;

	view_prepare(view, profile, "command");
	profile->with_timeline = report->firefox;
	profile->whole_waits = report->folded || drawn || report->firefox;
	profile->with_cgroups &= !profile->whole_waits;
	profile->use_chains = view->callers || view->children || profile->whole_waits;
	input_read(&report->input);
}

/* Stacks are of one event: the first with samples. */
static const struct event_profile *event_for_stacks(const struct input *input)
{
	const struct event_profile *events = input->profile.of_event, *first = NULL;

	for (size_t i = 0; i < input->reader.events.nr; i++) {
		if (!input_shows(input, i))
			continue;
		if (!first || !first->samples) {
			first = &events[i];
		} else if (events[i].samples) {
			note("showing the first of several events; -e chooses another");
			break;
		}
	}
	return first;
}

/* A table has this in its heading. */
static void note_idle(const struct event_profile *event)
{
	char *advice = advice_on_idle(event);

	if (advice)
		note("%s", advice);
	free(advice);
}

static void print_folded(const struct event_profile *event, bool by_thread)
{
	flame_print_folded(stdout, event, by_thread);
	if (event->incomplete)
		note("%.2f%% of the stacks are incomplete",
		     percent_of(event->incomplete, event->with_callers));
}

static void print_tables(const struct report *report)
{
	const struct input *input = &report->input;
	json_t *tables = report->options.json ? json_array() : NULL;
	const char *gap = "";

	if (report->separator)
		table_print_csv_header(stdout, &report->view, report->separator);
	for (size_t i = 0; i < input->reader.events.nr; i++) {
		struct table table;

		if (!input_shows(input, i))
			continue;
		table_build(&table, &input->profile.of_event[i], &report->view);
		if (tables) {
			json_array_append_new(tables, table_to_json(&table));
		} else if (report->separator) {
			table_print_csv(stdout, &table, report->separator);
		} else {
			fputs(gap, stdout);
			table_print_text(stdout, &table);
			gap = "\n";
		}
		table_free(&table);
	}
	if (tables)
		put_json_line(stdout, json_pack("{s:o}", "events", tables));
}

/* @file is open, unless the stacks are to be folded. */
static void print_stacks(struct report *report, struct output_file *file)
{
	const struct event_profile *event = event_for_stacks(&report->input);
	bool by_thread = view_has(&report->view, COLUMN_THREAD);
	struct profile *profile = &report->input.profile;

	if (report->folded) {
		print_folded(event, by_thread);
	} else if (!report->firefox) {
		flame_print_svg(output_file_start(file), event, by_thread);
	} else if (event->samples) {
		firefox_print(output_file_start(file), profile, event - profile->of_event);
	} else {
		input_explain(&report->input);
		die("the Firefox Profiler opens no file without samples, so none is written");
	}
	if (!report->folded)
		output_file_close(file);
	if (!report->firefox)
		note_idle(event);
}

int cmd_report(int argc, char **argv)
{
	struct report report = { .path = "perf.data" };
	struct output_file file;
	bool whole;

	parse_options(&report, argc, argv);
	input_open(&report.input, report.path, &report.options, report.options.time);
	if (report.options.flamegraph)
		output_file_open(&file, "--flamegraph", report.options.flamegraph, 0);
	if (report.firefox)
		output_file_open(&file, "--firefox", report.firefox, 0);
	read_profile(&report);

	if (report.input.profile.whole_waits)
		print_stacks(&report, &file);
	else
		print_tables(&report);
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the report: %m");

	whole = input_explain(&report.input);
	input_close(&report.input);
	choice_free(&report.options.choice);
	return whole ? 0 : EXIT_PARTIAL;
}
