// SPDX-License-Identifier: GPL-2.0
/* perf-counter list: the events that this machine has. */
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>
#include <sys/param.h>
#include <internal/stand_in.h>
#include <perf_counter/group.h>

#include "util/command.h"
#include "util/json.h"
#include "util/quote.h"
#include "util/util.h"

#define NAME_COLUMNS	40

static const char help[] =
	"Usage: perf-counter list [OPTION]... [KIND | PATTERN]...\n"
	"Show the events that this machine has.\n"
	"\n"
	"KIND is hw, sw, tool, pmu, model or tracepoint. PATTERN is a part of a name,\n"
	"or a pattern such as 'sched:*'.\n"
	"\n"
	"  -j, --json              write a JSON array\n"
	"      --raw-dump          write only the names, one on each line\n"
	"      --no-desc           leave out the descriptions\n";

static const char lacking[] =
	"-d --desc -v --long-desc -o --output --cputype --debug --deprecated --details --unit";

/* As for perf, "pmu" also means the vendor's events. */
static const struct kind {
	unsigned int	bit;
	const char	*name, *alias, *label;
} kinds[] = {
	{ PERF_COUNTER_KIND_HARDWARE,	"hardware",	"hw",	"Hardware event" },
	{ PERF_COUNTER_KIND_SOFTWARE,	"software",	"sw",	"Software event" },
	{ PERF_COUNTER_KIND_TOOL,	"tool",		"tool",	"Tool event" },
	{ PERF_COUNTER_KIND_PMU,	"pmu",		"pmu",	"Kernel PMU event" },
	{ PERF_COUNTER_KIND_MODEL,	"model",	"pmu",	"Model-specific event" },
	{ PERF_COUNTER_KIND_TRACEPOINT,	"tracepoint",	"tp",	"Tracepoint event" },
};

struct listing {
	bool		json, names_only, brief;
	unsigned int	kinds;
	char		**patterns;
	size_t		nr_patterns;
	int		backend;

	json_t		*array;
	size_t		shown;
	unsigned int	flags;		/* of all that were shown */
};

static const struct kind *kind_of(const struct perf_counter_event_info *info)
{
	const struct kind *kind = kinds;

	while (kind->bit != info->kind)
		kind++;
	return kind;
}

static bool matches(const struct listing *listing, const char *name)
{
	for (size_t i = 0; name && i < listing->nr_patterns; i++)
		if (strcasestr(name, listing->patterns[i]) ||
		    !fnmatch(listing->patterns[i], name, FNM_CASEFOLD))
			return true;
	return !listing->nr_patterns;
}

/* 0 for what the tool takes by itself. */
static int backend_of(const struct listing *listing, const struct perf_counter_event_info *info)
{
	if (info->flags & PERF_COUNTER_TOOL)
		return 0;
	return info->flags & PERF_COUNTER_VIA_PERF_EVENTS ? PERF_COUNTER_BACKEND_PERF_EVENTS :
							    listing->backend;
}

static void add_json(const struct listing *listing, const struct perf_counter_event_info *info)
{
	const char *description = listing->brief ? NULL : info->description;
	json_t *json = json_pack("{s:o, s:s*, s:s, s:o*, s:b, s:b, s:s*}",
				 "name", json_text(info->name),
				 "alias", info->alias,
				 "kind", kind_of(info)->name,
				 "description", json_text(description),
				 "modelled", !!(info->flags & PERF_COUNTER_MODELLED),
				 "simulated", !!(info->flags & PERF_COUNTER_SIMULATED),
				 "backend", perf_counter_backend_name(backend_of(listing, info)));

	json_array_append_new(listing->array, allocated(json));
}

static void show_text(const struct listing *listing, const struct perf_counter_event_info *info)
{
	bool is_beside = info->flags & PERF_COUNTER_VIA_PERF_EVENTS &&
			 listing->backend == PERF_COUNTER_BACKEND_NATIVE;
	int width;

	fputs("  ", stdout);
	width = put_text(stdout, info->name);
	if (info->alias)
		width += printf(" OR %s", info->alias);
	printf("%*s [%s", MAX(NAME_COLUMNS - width, 0), "", kind_of(info)->label);
	if (info->flags & PERF_COUNTER_MODELLED)
		printf(", %s", libpc_emulation_word(info->flags));
	printf("%s]", is_beside ? ", through perf_events" : "");
	if (info->description && !listing->brief) {
		putchar(' ');
		put_text(stdout, info->description);
	}
	putchar('\n');
}

static int show(const struct perf_counter_event_info *info, void *arg)
{
	struct listing *listing = arg;

	if (!matches(listing, info->name) && !matches(listing, info->alias))
		return 0;
	if (listing->json)
		add_json(listing, info);
	else if (listing->names_only)
		puts(info->name);
	else
		show_text(listing, info);
	listing->shown++;
	listing->flags |= info->flags;
	return 0;
}

/* This is a form and no name, so it is for people only. */
static void show_breakpoints(struct listing *listing)
{
	static const struct perf_counter_event_info form = {
		.name = "mem:ADDRESS[/LENGTH][:ACCESS]",
		.description = "breakpoint: reads and writes (rw), writes (w) or execution (x)",
		.kind = PERF_COUNTER_KIND_PMU,
		.flags = PERF_COUNTER_VIA_PERF_EVENTS,
	};

	if (listing->kinds & form.kind && !access("/sys/bus/event_source/devices/breakpoint", F_OK))
		show(&form, listing);
}

static void take_operand(struct listing *listing, char *word)
{
	unsigned int named = 0;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcasecmp(word, kinds[i].name) || !strcasecmp(word, kinds[i].alias))
			named |= kinds[i].bit;
	listing->kinds |= named;
	if (!named)
		listing->patterns[listing->nr_patterns++] = word;
}

static int found(const struct perf_counter_event_info *info __always_unused,
		 void *arg __always_unused)
{
	return 1;
}

static void explain_no_hardware(void)
{
	const struct perf_counter_event cycles = { .hw.exclude_kernel = 1 };
	struct perf_counter_error error;
	struct perf_counter_group *group = perf_counter_group_attach(&cycles, 1, 0, -1, &error);

	if (!group)
		note("no hardware events: %s", error.message);
	perf_counter_group_close(group);
}

static void explain_gaps(const struct listing *listing)
{
	bool has_pmu = listing->kinds & (PERF_COUNTER_KIND_HARDWARE | PERF_COUNTER_KIND_MODEL) &&
		       perf_counter_list(PERF_COUNTER_KIND_HARDWARE, found, NULL);
	struct perf_counter_error error;

	if (listing->flags & PERF_COUNTER_SIMULATED)
		puts("\nThis PMU is emulated. A simulated event is a timing model's estimate.");
	else if (listing->flags & PERF_COUNTER_MODELLED)
		puts("\nThis PMU is emulated. A stand-in is made up, and is not a measurement.");
	if (listing->backend == PERF_COUNTER_BACKEND_PERF_EVENTS)
		puts("\nThese events are counted through perf_events.");
	if (listing->kinds & (PERF_COUNTER_KIND_HARDWARE | PERF_COUNTER_KIND_MODEL) && !has_pmu)
		explain_no_hardware();
	if (listing->kinds & PERF_COUNTER_KIND_MODEL && has_pmu &&
	    perf_counter_check_model_names(&error))
		note("this CPU's own events have no names: %s", error.message);
	if (listing->kinds & PERF_COUNTER_KIND_TRACEPOINT && !listing->nr_patterns &&
	    !perf_counter_list(PERF_COUNTER_KIND_TRACEPOINT, found, NULL))
		note("no tracepoints: they need root, and tracefs on /sys/kernel/tracing");
	if (!listing->shown && listing->nr_patterns)
		note("no event matches '%s'", listing->patterns[0]);
}

int cmd_list(int argc, char **argv)
{
	enum { RAW_DUMP = LONG_ONLY, NO_DESC };
	static const struct option options[] = {
		{ "json",	no_argument, NULL, 'j' },
		{ "raw-dump",	no_argument, NULL, RAW_DUMP },
		{ "no-desc",	no_argument, NULL, NO_DESC },
		{}
	};
	struct listing listing = { .patterns = xcalloc(argc, sizeof(char *)) };
	struct perf_counter_error error;

	/* With no command to run, options may follow the operands too. */
	while (optind < argc) {
		int option = next_perf_option(argc, argv, options, help, lacking);

		listing.json |= option == 'j';
		listing.names_only |= option == RAW_DUMP;
		listing.brief |= option == NO_DESC;
		if (option == -1 && optind < argc)
			take_operand(&listing, argv[optind++]);
	}
	for (size_t i = 0, all = !listing.kinds; all && i < ARRAY_SIZE(kinds); i++)
		listing.kinds |= kinds[i].bit;

	listing.backend = perf_counter_backend(&error);
	if (listing.backend < 0)
		die("%s", error.message);
	listing.array = json_array();
	perf_counter_list(listing.kinds, show, &listing);
	if (listing.json) {
		put_json_line(stdout, listing.array);
	} else if (!listing.names_only) {
		show_breakpoints(&listing);
		explain_gaps(&listing);
	}
	return 0;
}
