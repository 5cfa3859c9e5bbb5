/* SPDX-License-Identifier: GPL-2.0 */
/* A recording that a command was asked to read, and what must be said about it. */
#ifndef REPORT_INPUT_H
#define REPORT_INPUT_H

#include "perf_data/reader.h"
#include "report/profile.h"
#include "util/command.h"

/* The result is of as much as could be read. */
#define EXIT_PARTIAL	1

#define INPUT_HELP \
	"  -e, --event NAME        only this one of the events\n" \
	"      --no-inline         count an inlined function as the one that it is in\n" \
	"      --full-names        leave out no template arguments or directories\n" \
	"      --no-demangle       leave C++ and Rust names as they are\n" \
	"      --symfs DIR         look for programs and libraries below DIR\n" \
	"      --kallsyms FILE     kernel symbols, for a recording that has none\n" \
	"      --percent-limit P   leave out rows with less than P percent\n" \
	"      --flamegraph FILE   draw the stacks as SVG\n" \
	"  -j, --json              print JSON\n"

/* report and diff have other letters for the commands and CPUs, as in perf. */
#define FILTER_HELP \
	"      --time RANGES       only START,STOP in seconds, or slices as 10%-20% or 10%/2\n" \
	"      --pid PIDS          only these processes\n" \
	"      --tid TIDS          only these threads\n" \
	"  -d, --dsos NAMES        only these programs and libraries\n" \
	"  -S, --symbols NAMES     only these functions\n" \
	"      --percentage KIND   shares are of all (absolute), or of what is shown (relative)\n" \
	"      --exclude NAMES     leave out the stacks that have one of these functions\n" \
	"      --no-idle           leave out the sleep of idle threads, after record --wall\n"

enum {
	OPTION_INLINE = LONG_ONLY,
	OPTION_NO_INLINE,
	OPTION_FULL_NAMES,
	OPTION_NO_DEMANGLE,
	OPTION_SYMFS,
	OPTION_KALLSYMS,
	OPTION_PERCENT_LIMIT,
	OPTION_FLAMEGRAPH,
	OPTION_TIME,
	OPTION_PID,
	OPTION_TID,
	OPTION_COMMS,
	OPTION_CPU,
	OPTION_PERCENTAGE,
	OPTION_EXCLUDE,
	OPTION_NO_IDLE,
	OPTION_AFTER_INPUT,
};

#define INPUT_OPTIONS \
	{ "event",		required_argument,	NULL, 'e' }, \
	{ "inline",		no_argument,		NULL, OPTION_INLINE }, \
	{ "no-inline",		no_argument,		NULL, OPTION_NO_INLINE }, \
	{ "full-names",		no_argument,		NULL, OPTION_FULL_NAMES }, \
	{ "no-demangle",	no_argument,		NULL, OPTION_NO_DEMANGLE }, \
	{ "symfs",		required_argument,	NULL, OPTION_SYMFS }, \
	{ "kallsyms",		required_argument,	NULL, OPTION_KALLSYMS }, \
	{ "percent-limit",	required_argument,	NULL, OPTION_PERCENT_LIMIT }, \
	{ "flamegraph",		required_argument,	NULL, OPTION_FLAMEGRAPH }, \
	{ "time",		required_argument,	NULL, OPTION_TIME }, \
	{ "pid",		required_argument,	NULL, OPTION_PID }, \
	{ "tid",		required_argument,	NULL, OPTION_TID }, \
	{ "dsos",		required_argument,	NULL, 'd' }, \
	{ "symbols",		required_argument,	NULL, 'S' }, \
	{ "percentage",		required_argument,	NULL, OPTION_PERCENTAGE }, \
	{ "exclude",		required_argument,	NULL, OPTION_EXCLUDE }, \
	{ "no-idle",		no_argument,		NULL, OPTION_NO_IDLE }, \
	{ "json",		no_argument,		NULL, 'j' }

/* What report and diff are told alike. */
struct input_options {
	const char *event;
	bool no_inline;
	bool full_names;
	bool keep_mangled;
	const char *symfs;
	const char *kallsyms;
	double min_share;
	const char *flamegraph;
	bool json;

	const char *time;
	struct choice choice;
	bool is_filtered;	/* by either of those */
	bool no_idle;
};

struct input {
	const char *path;
	const struct input_options *options;
	int fd;
	struct reader reader;
	struct profile profile;
	bool whole;
	bool names_damaged;
};

void input_option(struct input_options *options, int option, const char *argument);

void input_open(struct input *input, const char *path, const struct input_options *options,
		const char *time);
bool input_has_chains(const struct input *input);
void input_read(struct input *input);
bool input_shows(const struct input *input, size_t event);
bool input_explain(const struct input *input);
void input_close(struct input *input);

#endif /* REPORT_INPUT_H */
