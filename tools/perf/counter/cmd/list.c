// SPDX-License-Identifier: GPL-2.0
/* perf-counter list: the events that this machine has. */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>
#include <sys/param.h>
#include <perf_counter/event.h>

#include "util/command.h"
#include "util/quote.h"
#include "util/util.h"

#define NAME_COLUMNS	40

static const char help[] =
	"Usage: perf-counter list [OPTION]... [KIND | PATTERN]...\n"
	"Show the events that this machine has.\n"
	"\n"
	"KIND is hw, sw, model or tracepoint. PATTERN is a part of a name, or a\n"
	"pattern such as 'sched:*'.\n"
	"\n"
	"  -j, --json              write a JSON array\n"
	"      --raw-dump          write only the names, one on each line\n"
	"      --no-desc           leave out the descriptions\n";

static const struct kind {
	unsigned int	bit;
	const char	*name, *alias, *label;
} kinds[] = {
	{ PERF_COUNTER_KIND_HARDWARE,	"hardware",	"hw",	"Hardware event" },
	{ PERF_COUNTER_KIND_SOFTWARE,	"software",	"sw",	"Software event" },
	{ PERF_COUNTER_KIND_MODEL,	"model",	"pmu",	"Model-specific event" },
	{ PERF_COUNTER_KIND_TRACEPOINT,	"tracepoint",	"tp",	"Tracepoint event" },
};

struct listing {
	bool		json, names_only, brief;
	unsigned int	kinds;
	char		**patterns;
	size_t		nr_patterns;

	size_t		shown;
	bool		any_modelled;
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

static void put_member(const char *key, const char *value)
{
	if (!value)
		return;
	printf(", \"%s\": ", key);
	put_json(stdout, value);
}

static void show_json(const struct listing *listing, const struct perf_counter_event_info *info)
{
	printf("%s\n{\"name\": ", listing->shown ? "," : "[");
	put_json(stdout, info->name);
	put_member("alias", info->alias);
	put_member("kind", kind_of(info)->name);
	put_member("description", listing->brief ? NULL : info->description);
	printf(", \"modelled\": %s}", info->flags & PERF_COUNTER_MODELLED ? "true" : "false");
}

static void show_text(const struct listing *listing, const struct perf_counter_event_info *info)
{
	int width;

	fputs("  ", stdout);
	width = put_text(stdout, info->name);
	if (info->alias)
		width += printf(" OR %s", info->alias);
	printf("%*s [%s%s]", MAX(NAME_COLUMNS - width, 0), "", kind_of(info)->label,
	       info->flags & PERF_COUNTER_MODELLED ? ", modelled" : "");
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
		show_json(listing, info);
	else if (listing->names_only)
		puts(info->name);
	else
		show_text(listing, info);
	listing->shown++;
	listing->any_modelled |= !!(info->flags & PERF_COUNTER_MODELLED);
	return 0;
}

static void take_operand(struct listing *listing, char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!strcasecmp(word, kinds[i].name) || !strcasecmp(word, kinds[i].alias)) {
			listing->kinds |= kinds[i].bit;
			return;
		}
	}
	listing->patterns[listing->nr_patterns++] = word;
}

static int found(const struct perf_counter_event_info *info __always_unused,
		 void *arg __always_unused)
{
	return 1;
}

static const char *reason(int code)
{
	static const struct perf_counter_hw_event cycles;
	static struct perf_counter_error error;

	perf_counter_explain(code, &cycles, 0, -1, -1, &error);
	return error.message;
}

static void explain_gaps(const struct listing *listing)
{
	if (listing->any_modelled)
		puts("\nThis PMU is emulated. A modelled event is a stand-in, not a measurement.");
	if (listing->kinds & PERF_COUNTER_KIND_HARDWARE &&
	    !perf_counter_list(PERF_COUNTER_KIND_HARDWARE, found, NULL))
		note("no hardware events: %s", reason(ENODEV));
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

	/* With no command to run, options may follow the operands too. */
	while (optind < argc) {
		int option = next_option(argc, argv, options, help);

		listing.json |= option == 'j';
		listing.names_only |= option == RAW_DUMP;
		listing.brief |= option == NO_DESC;
		if (option == -1 && optind < argc)
			take_operand(&listing, argv[optind++]);
	}
	for (size_t i = 0, all = !listing.kinds; all && i < ARRAY_SIZE(kinds); i++)
		listing.kinds |= kinds[i].bit;

	if (perf_counter_list(listing.kinds, show, &listing))
		die("%s", reason(ENOSYS));
	if (listing.json)
		puts(listing.shown ? "\n]" : "[]");
	else if (!listing.names_only)
		explain_gaps(&listing);
	return 0;
}
