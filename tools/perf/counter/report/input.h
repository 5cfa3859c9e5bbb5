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

enum {
	OPTION_INLINE = LONG_ONLY,
	OPTION_NO_INLINE,
	OPTION_FULL_NAMES,
	OPTION_NO_DEMANGLE,
	OPTION_SYMFS,
	OPTION_KALLSYMS,
	OPTION_PERCENT_LIMIT,
	OPTION_FLAMEGRAPH,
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

void input_open(struct input *input, const char *path, const struct input_options *options);
bool input_has_chains(const struct input *input);
void input_read(struct input *input);
bool input_shows(const struct input *input, size_t event);
bool input_explain(const struct input *input);
void input_close(struct input *input);

#endif /* REPORT_INPUT_H */
