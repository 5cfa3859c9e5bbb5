// SPDX-License-Identifier: GPL-2.0
/* perf-counter diff: which functions changed between two recordings. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "report/change_print.h"
#include "report/input.h"
#include "util/json.h"
#include "util/output_file.h"
#include "util/util.h"

static const char help[] =
	"Usage: perf-counter diff [OPTION]... [OLD NEW]\n"
	"List functions by how much they changed from one recording to another.\n"
	"The defaults are perf.data.old and perf.data.\n"
	"\n"
	"      --children          add to each function what it calls\n"
	INPUT_HELP
	"\n"
	"  -C, --comms NAMES       only these commands\n"
	"      --cpu CPUS          only these CPUs, such as 0,2-3\n"
	FILTER_HELP
	"\n"
	"--time OLD:NEW gives each recording its own ranges.\n";

enum {
	OPTION_CHILDREN = OPTION_AFTER_INPUT,
};

static const struct option options[] = {
	INPUT_OPTIONS,
	{ "children",	no_argument,		NULL, OPTION_CHILDREN },
	{ "comms",	required_argument,	NULL, 'C' },
	{ "cpu",	required_argument,	NULL, OPTION_CPU },
	{}
};

/* The options of perf diff that this lacks. */
#define LACKING \
	"-b -c -D -F -f -m -o -p -q -s -t -v --baseline-only --compute --cycles-hist " \
	"--dump-raw-trace --field-separator --force --formula --modules --order --period " \
	"--quiet --sort --stream --verbose"

struct diff {
	const char *paths[NR_SIDES];
	struct input_options options;
	bool children;
	struct input inputs[NR_SIDES];
};

/* Options may also follow the recordings. */
static void parse_options(struct diff *diff, int argc, char **argv)
{
	size_t nr_paths = 0;

	for (;;) {
		int option = next_perf_option(argc, argv, options, help, LACKING);

		if (option == OPTION_CHILDREN)
			diff->children = true;
		else if (option != -1)
			input_option(&diff->options, option == 'C' ? OPTION_COMMS : option, optarg);
		else if (optind < argc && nr_paths < NR_SIDES)
			diff->paths[nr_paths++] = argv[optind++];
		else
			break;
		if (optind >= argc)
			break;
	}
	if (optind < argc || nr_paths == 1)
		die("give two recordings, the old and the new");
	if (!strcmp(diff->paths[OLD], "-") && !strcmp(diff->paths[NEW], "-"))
		die("only one recording can come from standard input");
	if (diff->options.json && diff->options.flamegraph)
		die("give only one of -j and --flamegraph");
}

/* Return: the index of the event in @other that is the same as @event of @input, or -1. */
static int partner_of(const struct input *input, size_t event, const struct input *other)
{
	for (size_t i = 0; input_shows(input, event) && i < other->reader.events.nr; i++) {
		if (!strcmp(input->reader.events.list[event].name,
			    other->reader.events.list[i].name))
			return i;
	}
	return -1;
}

static void check_events(const struct diff *diff)
{
	const struct input *old = &diff->inputs[OLD], *new = &diff->inputs[NEW];

	for (size_t i = 0; i < new->reader.events.nr; i++) {
		if (partner_of(new, i, old) >= 0)
			return;
	}
	die("%s has %s and %s has %s; record the same event for both", old->path,
	    old->reader.events.list[0].name, new->path, new->reader.events.list[0].name);
}

static void open_both(struct diff *diff)
{
	char *old_time = diff->options.time ? xstrdup(diff->options.time) : NULL;
	char *new_time = old_time;

	strsep(&new_time, ":");
	input_open(&diff->inputs[OLD], diff->paths[OLD], &diff->options, old_time);
	input_open(&diff->inputs[NEW], diff->paths[NEW], &diff->options, new_time ?: old_time);
	free(old_time);
	check_events(diff);
}

static void read_both(struct diff *diff)
{
	bool wanted = diff->children || diff->options.flamegraph, possible = true;

	for (enum side side = OLD; wanted && side < NR_SIDES; side++) {
		if (input_has_chains(&diff->inputs[side]))
			continue;
		note("%s has no callers; record -g records them", diff->paths[side]);
		possible = false;
	}
	for (enum side side = OLD; side < NR_SIDES; side++) {
		diff->inputs[side].profile.use_chains = wanted && possible;
		diff->inputs[side].profile.merge_threads = true;
		diff->inputs[side].profile.whole_waits = diff->options.flamegraph;
		input_read(&diff->inputs[side]);
	}
}

/* Return: an object whose inlined functions only one side knows, or NULL. */
static const struct object *uneven_object(const struct diff *diff)
{
	const struct object *uneven = NULL, *object;
	struct hash old = {};
	struct strings names = {};

	for (object = diff->inputs[OLD].profile.machine.objects.list; object;
	     object = object->next) {
		if (object_was_read(object))
			hash_insert(&old, (uintptr_t)strings_intern(&names, object->name),
				    object_has_details(object), (void *)object);
	}
	for (object = diff->inputs[NEW].profile.machine.objects.list; object;
	     object = object->next) {
		if (object_was_read(object) &&
		    hash_find(&old, (uintptr_t)strings_intern(&names, object->name),
			      !object_has_details(object)))
			uneven = object;
	}
	hash_free(&old, NULL);
	strings_free(&names);
	return uneven;
}

/* An inlined function would seem to have come from nowhere, and its caller to have shrunk. */
static void even_out(struct diff *diff)
{
	const struct object *uneven = diff->options.no_inline ? NULL : uneven_object(diff);
	struct stat st;

	if (!uneven)
		return;
	for (enum side side = OLD; side < NR_SIDES; side++) {
		if (!strcmp(diff->paths[side], "-") || fstat(diff->inputs[side].fd, &st) ||
		    !S_ISREG(st.st_mode))
			die("only one build of %s has debug information; give --no-inline",
			    uneven->name);
	}
	note("only one build of %s has debug information, so inlined functions are not shown",
	     uneven->name);
	diff->options.no_inline = true;
	input_close(&diff->inputs[OLD]);
	input_close(&diff->inputs[NEW]);
	open_both(diff);
	read_both(diff);
}

static void note_unmatched(const struct diff *diff)
{
	for (enum side side = OLD; side < NR_SIDES; side++) {
		const struct input *input = &diff->inputs[side];

		for (size_t i = 0; i < input->reader.events.nr; i++) {
			if (input_shows(input, i) && partner_of(input, i, &diff->inputs[!side]) < 0)
				note("only %s has %s, which is left out", input->path,
				     input->reader.events.list[i].name);
		}
	}
}

/* A flame graph goes to @drawing, and is of the first event. */
static void print_changes(const struct diff *diff, FILE *drawing)
{
	const struct input *old = &diff->inputs[OLD], *new = &diff->inputs[NEW];
	const struct input_options *shared = &diff->options;
	json_t *tables = shared->json ? json_array() : NULL;
	size_t shown = 0;

	for (size_t i = 0; i < new->reader.events.nr; i++) {
		int partner = partner_of(new, i, old);
		struct changes changes;

		if (partner < 0)
			continue;
		if (drawing && shown) {
			note("showing the first of several events; -e chooses another");
			break;
		}
		changes_build(&changes, &old->profile.of_event[partner], &new->profile.of_event[i],
			      diff->children);
		if (drawing) {
			changes_print_svg(drawing, &changes);
		} else if (tables) {
			json_array_append_new(tables, changes_to_json(&changes, shared->min_share));
		} else {
			fputs(shown ? "\n" : "", stdout);
			changes_print_text(stdout, &changes, shared->min_share, shared->full_names);
		}
		changes_free(&changes);
		shown++;
	}
	if (tables)
		put_json_line(stdout, json_pack("{s:o}", "events", tables));
}

int cmd_diff(int argc, char **argv)
{
	struct diff diff = { .paths = { "perf.data.old", "perf.data" } };
	struct output_file drawing;
	bool whole = true;

	parse_options(&diff, argc, argv);
	open_both(&diff);
	if (diff.options.flamegraph)
		output_file_open(&drawing, "--flamegraph", diff.options.flamegraph, 0);
	read_both(&diff);
	even_out(&diff);

	print_changes(&diff, diff.options.flamegraph ? output_file_start(&drawing) : NULL);
	if (diff.options.flamegraph)
		output_file_close(&drawing);
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the comparison: %m");

	note_unmatched(&diff);
	for (enum side side = OLD; side < NR_SIDES; side++) {
		whole &= input_explain(&diff.inputs[side]);
		input_close(&diff.inputs[side]);
	}
	choice_free(&diff.options.choice);
	return whole ? 0 : EXIT_PARTIAL;
}
