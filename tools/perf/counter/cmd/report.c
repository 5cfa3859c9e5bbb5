// SPDX-License-Identifier: GPL-2.0
/* perf-counter report: what a recording holds. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "perf_data/reader.h"
#include "report/flame.h"
#include "report/table.h"
#include "util/command.h"
#include "util/util.h"

/* The report is of as much as could be read. */
#define EXIT_PARTIAL	1

static const char help[] =
	"Usage: perf-counter report [OPTION]...\n"
	"Show where the samples of a recording fell.\n"
	"\n"
	"  -i, --input FILE        the recording; the default is perf.data\n"
	"  -e, --event NAME        only this one of its events\n"
	"  -s, --sort KEYS         sum by these of command, thread, object and symbol\n"
	"  -g, --callers           show callers; the default after record -g\n"
	"      --no-callers        do not; also -g none\n"
	"      --children          add to each function what it calls\n"
	"      --percent-limit P   leave out rows with less than P percent\n"
	"  -j, --json              print JSON\n"
	"  -t, --field-separator S print CSV\n"
	"      --folded            print a line for each stack, for other viewers\n"
	"      --flamegraph FILE   draw the stacks as SVG\n"
	"      --symfs DIR         look for programs and libraries below DIR\n"
	"      --kallsyms FILE     kernel symbols, for a recording that has none\n"
	"      --no-demangle       leave C++ and Rust names as they are\n";

enum {
	OPTION_NO_CALLERS = LONG_ONLY,
	OPTION_CHILDREN,
	OPTION_NO_CHILDREN,
	OPTION_PERCENT_LIMIT,
	OPTION_FOLDED,
	OPTION_FLAMEGRAPH,
	OPTION_SYMFS,
	OPTION_KALLSYMS,
	OPTION_NO_DEMANGLE,
	OPTION_STDIO,
};

static const struct option options[] = {
	{ "input",		required_argument,	NULL, 'i' },
	{ "event",		required_argument,	NULL, 'e' },
	{ "sort",		required_argument,	NULL, 's' },
	{ "callers",		no_argument,		NULL, 'g' },
	{ "no-callers",		no_argument,		NULL, OPTION_NO_CALLERS },
	{ "children",		no_argument,		NULL, OPTION_CHILDREN },
	{ "no-children",	no_argument,		NULL, OPTION_NO_CHILDREN },
	{ "percent-limit",	required_argument,	NULL, OPTION_PERCENT_LIMIT },
	{ "json",		no_argument,		NULL, 'j' },
	{ "field-separator",	required_argument,	NULL, 't' },
	{ "folded",		no_argument,		NULL, OPTION_FOLDED },
	{ "flamegraph",		required_argument,	NULL, OPTION_FLAMEGRAPH },
	{ "symfs",		required_argument,	NULL, OPTION_SYMFS },
	{ "kallsyms",		required_argument,	NULL, OPTION_KALLSYMS },
	{ "no-demangle",	no_argument,		NULL, OPTION_NO_DEMANGLE },
	/* These ask perf for what is always so here. */
	{ "stdio",		no_argument,		NULL, OPTION_STDIO },
	{ "show-nr-samples",	no_argument,		NULL, 'n' },
	{}
};

struct report {
	const char *input;
	const char *event;
	struct view view;
	bool no_callers;
	bool json;
	const char *separator;
	bool folded;
	const char *flamegraph;
	const char *symfs;
	const char *kallsyms;
	bool keep_mangled;

	struct reader reader;
	struct profile profile;
};

static double parse_percent(const char *text)
{
	char *end;
	double percent = strtod(text, &end);

	if (end == text || (*end && strcmp(end, "%")) || !(percent >= 0 && percent <= 100))
		die("--percent-limit takes a number from 0 to 100, not '%s'", text);
	return percent;
}

static void take_option(struct report *report, int option, char **argv)
{
	switch (option) {
	case 'i':
		report->input = optarg;
		break;
	case 'e':
		report->event = optarg;
		break;
	case 's':
		view_set_columns(&report->view, optarg);
		break;
	case 'g':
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
	case OPTION_PERCENT_LIMIT:
		report->view.min_share = parse_percent(optarg);
		break;
	case 'j':
		report->json = true;
		break;
	case 't':
		report->separator = optarg;
		break;
	case OPTION_FOLDED:
		report->folded = true;
		break;
	case OPTION_FLAMEGRAPH:
		report->flamegraph = optarg;
		break;
	case OPTION_SYMFS:
		report->symfs = optarg;
		break;
	case OPTION_KALLSYMS:
		report->kallsyms = optarg;
		break;
	case OPTION_NO_DEMANGLE:
		report->keep_mangled = true;
		break;
	}
}

static void parse_options(struct report *report, int argc, char **argv)
{
	int option;

	view_set_columns(&report->view, "command,object,symbol");
	while ((option = next_option(argc, argv, options, help)) != -1)
		take_option(report, option, argv);

	if (optind < argc)
		die("unexpected '%s'; name a recording with -i", argv[optind]);
	if (report->json + !!report->separator + report->folded + !!report->flamegraph > 1)
		die("give only one of -j, -t, --folded and --flamegraph");
	if (report->separator && !*report->separator)
		die("-t needs a separator, such as a comma");
	if (report->kallsyms && access(report->kallsyms, R_OK))
		die("cannot read %s: %m", report->kallsyms);
}

/* "cycles" also picks "cycles:u", which is what an ordinary user's becomes. */
static bool is_chosen(const struct report *report, size_t event)
{
	const char *name = report->reader.events.list[event].name;
	size_t len = report->event ? strlen(report->event) : 0;

	return !report->event ||
	       (!strncasecmp(name, report->event, len) && (!name[len] || name[len] == ':'));
}

static void check_choice(const struct report *report)
{
	const struct events *events = &report->reader.events;
	char names[1024] = "";

	for (size_t i = 0; i < events->nr; i++) {
		size_t len = strlen(names);

		if (is_chosen(report, i))
			return;
		snprintf(names + len, sizeof(names) - len, i ? ", %s" : "%s", events->list[i].name);
	}
	die("%s has no event '%s', only %s", report->input, report->event, names);
}

/* perf leaves kernel symbols out of its files, counting on the same kernel to be there. */
static const char *default_kallsyms(const struct reader *reader)
{
	struct utsname uts;

	if (reader->ours || !reader->release || uname(&uts) || strcmp(uts.release, reader->release))
		return NULL;
	return "/proc/kallsyms";
}

static void open_input(struct report *report)
{
	int fd = STDIN_FILENO;

	if (strcmp(report->input, "-"))
		fd = open(report->input, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		die("cannot open %s: %m; perf-counter record makes a recording", report->input);
	if (!reader_open(&report->reader, fd))
		die("%s %s", report->input, report->reader.problem);
	check_choice(report);
}

/* Return: whether all of the file could be read. */
static bool read_profile(struct report *report)
{
	struct profile *profile = &report->profile;
	struct reader *reader = &report->reader;
	struct view *view = &report->view;
	bool any_chains = false, whole;

	for (size_t i = 0; i < reader->events.nr; i++)
		any_chains |= has_chains(&reader->events.list[i]);
	if (!any_chains && (view->callers || view->children || report->flamegraph))
		note("%s has no callers; record -g records them", report->input);
	view->callers = any_chains && !report->no_callers && !report->separator;

	profile_init(profile, &reader->events);
	profile->use_chains = view->callers || view->children || report->folded ||
			      report->flamegraph;
	profile->machine.kallsyms = report->kallsyms ?: default_kallsyms(reader);
	profile->machine.objects.symfs = report->symfs;
	profile->machine.objects.keep_mangled = report->keep_mangled;

	whole = reader_read(reader, profile_add, profile, isatty(STDERR_FILENO));
	profile_flush(profile);
	return whole;
}

/* Stacks are of one event: the first with samples. */
static const struct event_profile *event_for_stacks(const struct report *report)
{
	const struct event_profile *events = report->profile.of_event, *first = NULL;

	for (size_t i = 0; i < report->reader.events.nr; i++) {
		if (!is_chosen(report, i))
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

static void write_flamegraph(const struct report *report, bool by_thread)
{
	const char *path = report->flamegraph;
	struct stat in, out;
	FILE *file;

	if (!strcmp(path, "-")) {
		flame_print_svg(stdout, event_for_stacks(report), by_thread);
		return;
	}
	if (!stat(path, &out) && !fstat(report->reader.fd, &in) && in.st_dev == out.st_dev &&
	    in.st_ino == out.st_ino)
		die("%s is the recording; give --flamegraph a file to write", path);
	file = fopen(path, "we");
	if (!file)
		die("cannot create %s: %m", path);
	flame_print_svg(file, event_for_stacks(report), by_thread);
	xfclose(file, path);
}

static void print_tables(const struct report *report)
{
	bool first = true;

	if (report->json)
		fputs("{\"events\": [", stdout);
	else if (report->separator)
		table_print_csv_header(stdout, &report->view, report->separator);

	for (size_t i = 0; i < report->reader.events.nr; i++) {
		struct table table;

		if (!is_chosen(report, i))
			continue;
		table_build(&table, &report->profile.of_event[i], &report->view);
		if (report->json) {
			fputs(first ? "\n  " : ",\n  ", stdout);
			table_print_json(stdout, &table);
		} else if (report->separator) {
			table_print_csv(stdout, &table, report->separator);
		} else {
			fputs(first ? "" : "\n", stdout);
			table_print_text(stdout, &table);
		}
		table_free(&table);
		first = false;
	}
	if (report->json)
		fputs("]}\n", stdout);
}

static void note_gaps(const struct report *report)
{
	const struct profile *profile = &report->profile;
	uint64_t samples = 0, lost = 0;

	for (const struct object *object = profile->machine.objects.list; object;
	     object = object->next) {
		if (object->problem)
			note("no symbols for %s: %s", object->path, object->problem);
	}
	for (size_t i = 0; i < profile->events->nr; i++) {
		samples += profile->of_event[i].samples;
		lost += profile->of_event[i].lost;
	}
	if (!samples)
		note("%s has no samples", report->input);
	if (lost)
		note("samples lost in recording: %" PRIu64 ", so shares may be off", lost);
	if (profile->lost_records)
		note("records lost in recording: %" PRIu64 ", so names may be missing",
		     profile->lost_records);
	if (profile->malformed)
		note("%s has %" PRIu64 " damaged records, which are left out", report->input,
		     profile->malformed);
}

int cmd_report(int argc, char **argv)
{
	struct report report = { .input = "perf.data" };
	bool whole, by_thread;

	parse_options(&report, argc, argv);
	open_input(&report);
	whole = read_profile(&report);

	by_thread = view_has(&report.view, COLUMN_THREAD);
	if (report.flamegraph)
		write_flamegraph(&report, by_thread);
	else if (report.folded)
		flame_print_folded(stdout, event_for_stacks(&report), by_thread);
	else
		print_tables(&report);
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the report: %m");

	note_gaps(&report);
	if (!whole)
		note("%s %s; the report is of what came before", report.input,
		     report.reader.problem);
	whole &= !report.profile.malformed;
	profile_free(&report.profile);
	reader_free(&report.reader);
	return whole ? 0 : EXIT_PARTIAL;
}
