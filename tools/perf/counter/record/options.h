/* SPDX-License-Identifier: GPL-2.0 */
/* The options that record and top share. */
#ifndef RECORD_OPTIONS_H
#define RECORD_OPTIONS_H

#include <stdint.h>

#include "target/target.h"
#include "util/command.h"

enum call_graph {
	CALL_GRAPH_NONE,
	CALL_GRAPH_FP,
	CALL_GRAPH_DWARF,
};

/* A number that is 0 was not given. */
struct sampling_options {
	struct target target;
	char *events;		/* of all -e, joined */
	uint64_t period;
	uint64_t frequency;
	size_t pages;
	enum call_graph call_graph;
	uint32_t stack_size;
	bool wall;		/* @events has the wall clock; known once they are parsed */
	bool nmi;
	bool lossless;
	bool pause, no_pause;
	bool should_wait, should_pause;	/* for the sake of the command, if the source can */
	bool jit;
	bool all_cgroups;
};

enum {
	OPTION_NMI = LONG_ONLY,
	OPTION_WALL,
	OPTION_LOSSLESS,
	OPTION_PAUSE,
	OPTION_NO_PAUSE,
	OPTION_JIT,
	OPTION_ALL_CGROUPS,
	OPTION_CALL_GRAPH,
	OPTION_AFTER_SAMPLING,
};

/* The second --call-graph only makes -g, which takes no argument. */
#define SAMPLING_OPTIONS							\
	{ "event",	required_argument,	NULL, 'e' },			\
	{ "count",	required_argument,	NULL, 'c' },			\
	{ "freq",	required_argument,	NULL, 'F' },			\
	{ "call-graph",	optional_argument,	NULL, OPTION_CALL_GRAPH },	\
	{ "call-graph",	no_argument,		NULL, 'g' },			\
	{ "mmap-pages",	required_argument,	NULL, 'm' },			\
	TARGET_OPTIONS,								\
	{ "cgroup",	required_argument,	NULL, 'G' },			\
	{ "all-cgroups", no_argument,		NULL, OPTION_ALL_CGROUPS },	\
	{ "no-inherit",	no_argument,		NULL, 'i' },			\
	{ "wall",	no_argument,		NULL, OPTION_WALL },		\
	{ "nmi",	no_argument,		NULL, OPTION_NMI },		\
	{ "lossless",	no_argument,		NULL, OPTION_LOSSLESS },	\
	{ "pause",	no_argument,		NULL, OPTION_PAUSE },		\
	{ "no-pause",	no_argument,		NULL, OPTION_NO_PAUSE },	\
	{ "jit",	no_argument,		NULL, OPTION_JIT }

#define SAMPLING_HELP									\
	"  -e, --event EVENTS      what to sample; cycles, if the machine counts them\n"	\
	"      --wall              sample elapsed time: where threads wait, as well as run\n" \
	"  -c, --count N           take a sample every N events\n"			\
	"  -F, --freq HZ           take so many samples a second\n"			\
	"  -g, --call-graph [HOW]  find callers too: by dwarf, the default, or by fp\n"	\
	TARGET_HELP									\
	"  -G, --cgroup LIST       sample a cgroup: one for all events, or for each\n"	\
	"      --all-cgroups       note each sample's cgroup, as -a, -C and -G do\n"	\
	"  -i, --no-inherit        leave out new threads and processes\n"		\
	"  -m, --mmap-pages N      the size of the ring, in pages or as 512K or 8M\n"	\
	"      --nmi               also sample code that runs with interrupts off\n"	\
	"      --lossless          make the program wait rather than lose a sample\n"	\
	"      --pause             make it wait at each sample, to read all of its stacks\n" \
	"      --no-pause          do not, though -g does so for Go that calls C\n" \
	"      --jit               have Node, Java, Python and .NET name their code\n"

/* Takes one of SAMPLING_OPTIONS from next_perf_option(), with its optarg and its @argv. */
void sampling_option(struct sampling_options *options, int option, char **argv);

/* Dies of options that contradict each other. */
void sampling_options_check(const struct sampling_options *options);

/*
 * Decides whether threads wait, or dies if they must and cannot. @of_perf_events is the
 * name of an event that perf_events samples, or NULL if there is none.
 */
void sampling_options_settle(struct sampling_options *options, const char *of_perf_events);

#endif /* RECORD_OPTIONS_H */
