// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "record/options.h"
#include "util/util.h"

#define MAX_FREQUENCY	100000		/* of the kernel's clocks */

/* The rest is read from a paused thread as it is needed. The kernel would copy 64K of a heap. */
#define PAUSED_STACK_SIZE	4096

/* As for perf: pages, or bytes with a unit, rounded up to a power of two. */
static size_t parse_pages(const char *text)
{
	static const char units[] = "BKMG";
	char *number = xstrdup(text), *last = number + MAX(strlen(number), 1) - 1;
	const char *unit = *last ? strchr(units, toupper(*last)) : NULL;
	uint64_t page_size = getpagesize(), bytes;
	size_t pages = 1;

	if (unit)
		*last = '\0';
	bytes = parse_number("-m", number, 1, INT_MAX);
	bytes *= unit ? 1ULL << 10 * (unit - units) : page_size;
	free(number);
	if (bytes > PERF_COUNTER_MAX_RING_SIZE)
		die("-m %s is more than the 1G that a ring can have", text);
	while (pages * page_size < bytes)
		pages *= 2;
	return pages;
}

/* Whether a word after --call-graph is meant for it, as for perf, and is not the command. */
static bool names_call_graph(const char *word)
{
	return word && (!strcmp(word, "fp") || !strcmp(word, "dwarf") || !strcmp(word, "lbr") ||
			!strncmp(word, "fp,", 3) || !strncmp(word, "dwarf,", 6));
}

static void parse_call_graph(struct sampling_options *options, const char *how)
{
	options->call_graph = CALL_GRAPH_DWARF;
	if (!strcmp(how, "fp"))
		options->call_graph = CALL_GRAPH_FP;
	else if (!strncmp(how, "dwarf,", 6))
		options->stack_size = roundup(parse_number("--call-graph dwarf", how + 6, 1,
							   PERF_COUNTER_MAX_STACK_SIZE), 8);
	else if (strcmp(how, "dwarf"))
		die("--call-graph takes fp, dwarf or dwarf,BYTES, not '%s'", how);
}

static void add_events(struct sampling_options *options, const char *names)
{
	char *earlier = options->events;

	options->events = earlier ? xasprintf("%s,%s", earlier, names) : xstrdup(names);
	free(earlier);
}

static void add_cgroups(struct sampling_options *options, const char *list)
{
	struct perf_counter_event *events = NULL;
	int nr = options->events ? perf_counter_parse(options->events, &events, NULL) : 0;

	free(events);
	cgroup_choice_add(&options->target.cgroups, list, MAX(nr, 0));
	options->target.all_cpus = true;
}

void sampling_option(struct sampling_options *options, int option, char **argv)
{
	switch (option) {
	case 'e':
		add_events(options, optarg);
		break;
	case 'c':
		options->period = parse_number("-c", optarg, 1, LLONG_MAX);
		break;
	case 'F':
		options->frequency = parse_number("-F", optarg, 1, MAX_FREQUENCY);
		break;
	case 'g':
		options->call_graph = options->call_graph ?: CALL_GRAPH_DWARF;
		break;
	case OPTION_CALL_GRAPH:
		if (!optarg && names_call_graph(argv[optind]))
			optarg = argv[optind++];
		parse_call_graph(options, optarg ?: "dwarf");
		break;
	case 'm':
		options->pages = parse_pages(optarg);
		break;
	case 'i':
		options->target.no_inherit = true;
		break;
	case 'G':
		add_cgroups(options, optarg);
		break;
	case OPTION_ALL_CGROUPS:
		options->all_cgroups = true;
		break;
	case OPTION_WALL:
		add_events(options, "wall-clock");
		break;
	case OPTION_NMI:
		options->nmi = true;
		break;
	case OPTION_LOSSLESS:
		options->lossless = true;
		break;
	case OPTION_PAUSE:
	case OPTION_NO_PAUSE:
		options->pause = option == OPTION_PAUSE;
		options->no_pause = !options->pause;
		break;
	case OPTION_JIT:
		options->jit = true;
		break;
	default:
		target_option(&options->target, option, optarg);
	}
}

void sampling_options_check(const struct sampling_options *options)
{
	if (options->period && options->frequency)
		die("give -c or -F, not both");
	if ((options->lossless || options->pause) && target_is_cpus(&options->target))
		die("%s makes threads wait, so it cannot go with -a or -C",
		    options->pause ? "--pause" : "--lossless");
	if (options->pause && options->call_graph != CALL_GRAPH_DWARF)
		die("--pause is for reading stacks, so it needs -g");
	if (options->pages && options->stack_size > options->pages * getpagesize() / 2)
		die("the ring of -m must be twice as large as the stack of --call-graph");
}

void sampling_options_settle(struct sampling_options *options, const char *of_perf_events)
{
	if (of_perf_events && (options->lossless || options->pause))
		die("%s makes threads wait, which perf_events cannot, and that samples %s here",
		    options->pause ? "--pause" : "--lossless", of_perf_events);
	if (options->wall && options->pause)
		die("--pause makes threads wait at each sample, which would distort --wall");
	if (!of_perf_events && !options->wall) {
		options->lossless |= options->should_wait;
		options->pause |= options->should_pause;
	}
	if (options->pause) {
		options->lossless = true;
		options->stack_size = options->stack_size ?: PAUSED_STACK_SIZE;
	}
}
