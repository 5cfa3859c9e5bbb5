// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Lists of events:
 *
 *	list	 = item { "," item }
 *	item	 = event | "{" event { "," event } "}" [ ":" modifiers ]
 *	event	 = name { ":" modifiers }
 *
 * Commas and braces between the slashes of cpu/.../ belong to the name.
 */
#include <fnmatch.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include "internal.h"
#include "kernel/cores.h"
#include "names/generic.h"
#include "names/modifiers.h"
#include "names/nearest.h"
#include "names/other_pmu.h"
#include "names/pfm.h"
#include "names/raw.h"
#include "names/tracefs.h"
#include "names/vendor.h"

/* A name leaves room for its group's modifiers, and for ":u". */
#define MAX_NAME	(NAME_BYTES - 16)
#define MAX_EVENTS	65536

struct parser {
	const char			*text;
	const char			*at;
	struct perf_counter_event	*events;
	size_t				nr, room;
	struct perf_counter_error	*error;
};

/* One name, on its way to becoming events. */
struct word {
	struct parser	*parser;
	char		text[NAME_BYTES];	/* as it was written */
	char		base[NAME_BYTES];	/* less its modifiers */
	unsigned int	modifiers;
};

static int syntax_error(const struct parser *parser, const char *advice)
{
	return libpc_fail(parser->error, EINVAL, "cannot parse '%.200s' at column %zu; %s",
			  parser->text, (size_t)(parser->at - parser->text) + 1, advice);
}

static int add_event(struct parser *parser, const struct perf_counter_event *found,
		     const char *name, unsigned int modifiers)
{
	struct perf_counter_event *event;

	if (parser->nr == MAX_EVENTS)
		return syntax_error(parser, "name fewer events");
	if (parser->nr == parser->room) {
		parser->room = 2 * parser->room ?: 8;
		event = reallocarray(parser->events, parser->room, sizeof(*event));
		if (!event)
			return libpc_no_memory(parser->error);
		parser->events = event;
	}

	event = &parser->events[parser->nr++];
	*event = *found;
	event->flags |= libpc_config_flags(event->hw.config);
	if (!event->hw.exclude_user && !event->hw.exclude_kernel)
		event->flags |= PERF_COUNTER_ANY_MODE;
	if (!event->name[0])
		memcpy(event->name, name, strnlen(name, MAX_NAME));
	libpc_default_to_host(event, modifiers);
	libpc_apply_modifiers(event, modifiers);
	return 0;
}

static int add_if_matching(const struct perf_counter_event_info *info, void *arg)
{
	const struct word *word = arg;
	struct perf_counter_event event = { .flags = info->flags };
	char name[NAME_BYTES];

	if (fnmatch(word->base, info->name, FNM_CASEFOLD) ||
	    libpc_tracepoint_find(info->name, &event.hw))
		return 0;
	snprintf(name, MAX_NAME, "%s", info->name);
	libpc_append_modifiers(name, word->modifiers);
	return add_event(word->parser, &event, name, word->modifiers);
}

/* The name may be a pattern, such as "sched:*". */
static int add_tracepoints(struct word *word)
{
	size_t before = word->parser->nr;
	int result = 0;

	if (libpc_tracepoint_may_match(word->base))
		result = libpc_tracepoint_list(add_if_matching, word);
	return result ?: word->parser->nr > before ? 0 : -ENOENT;
}

static int add_model_event(const struct word *word)
{
	struct perf_counter_error *error = word->parser->error;
	struct perf_counter_event event = {};
	int result;

	/* What looks like a modifier may be a unit mask, or libpfm4's own "e" for edge. */
	if (word->modifiers & ~(MODE_MODIFIERS | SIDE_MODIFIERS) &&
	    !libpc_model_find(word->text, &event, NULL))
		return add_event(word->parser, &event, word->text, 0);

	result = libpc_core_find(word->base, &event, error);
	if (result == -ENOENT)
		result = libpc_pmu_find(word->base, &event, error);
	if (result == -ENOENT)
		result = libpc_model_find(word->base, &event, error);
	return result ?: add_event(word->parser, &event, word->text, word->modifiers);
}

static int reject(struct word *word)
{
	struct perf_counter_error *error = word->parser->error;
	const struct vendor_event *listed = libpc_vendor_find(word->base);
	char *colon = strchr(word->base, ':');
	struct perf_counter_event event = {};
	bool known;

	if (listed)
		return libpc_fail(error, ENOENT,
				  "'%s' is an event of %s, which this kernel does not show; load that PMU's driver, or choose another event",
				  word->base, listed->pmu);
	if (!colon)
		return libpc_unknown_name(word->base, error);

	*colon = '\0';
	known = !libpc_generic_find(word->base, &event) ||
		!libpc_raw_find(word->base, &event, NULL) || libpc_vendor_find(word->base);
	*colon = ':';
	if (known)
		return libpc_bad_modifiers(colon + 1, error);
	/* libpfm4's names are in capitals, and tracepoints are not. */
	if (word->base[0] == fold(word->base[0]) && colon[1] != ':' &&
	    libpc_tracefs_check(word->base, error))
		return -errno;
	return libpc_unknown_name(word->base, error);
}

/* A name that does not tell what it is by its form. */
static int add_looked_up(struct word *word)
{
	int result = add_tracepoints(word);

	if (result == -ENOENT)
		result = add_model_event(word);
	return result == -ENOENT ? reject(word) : result;
}

static int split_modifiers(struct word *word)
{
	char *slash, *colon;

	strcpy(word->base, word->text);
	while ((colon = strrchr(word->base, ':')) && libpc_parse_modifiers(colon + 1)) {
		word->modifiers |= libpc_parse_modifiers(colon + 1);
		*colon = '\0';
	}

	/* After cpu/.../ they need no colon. */
	slash = strrchr(word->base, '/');
	if (!slash || slash == strchr(word->base, '/') || !slash[1])
		return 0;
	if (!libpc_parse_modifiers(slash + 1))
		return libpc_bad_modifiers(slash + 1 + (slash[1] == ':'), word->parser->error);
	word->modifiers |= libpc_parse_modifiers(slash + 1);
	slash[1] = '\0';
	return 0;
}

/* "pmu/terms/" */
static int find_by_terms(const char *name, struct perf_counter_event *event,
			 struct perf_counter_error *error)
{
	char text[NAME_BYTES], *terms = strcpy(text, name), *pmu = strsep(&terms, "/");
	size_t length = strlen(terms);
	int kind = libpc_find_kind(pmu), result;

	if (length < (kind == NR_KINDS ? 1 : 2) || terms[length - 1] != '/')
		return libpc_fail(error, EINVAL,
				  "'%s' is not a list of terms; write it as cpu/event=0xc0,umask=0/",
				  name);
	terms[length - 1] = '\0';
	if (kind != NR_KINDS)
		return libpc_core_terms(kind, terms, event, error);

	result = libpc_pmu_terms(pmu, terms, event, error);
	if (result != -ENOENT)
		return result;
	return libpc_fail(error, ENOENT,
			  "this machine has no PMU called '%s'; 'perf-counter list pmu' shows what it has",
			  pmu);
}

static int add_word(struct word *word)
{
	struct perf_counter_error *error = word->parser->error;
	struct perf_counter_event event = {};
	int result = split_modifiers(word);

	if (result)
		return result;
	result = libpc_generic_find(word->base, &event);
	if (result == -ENOENT)
		result = libpc_raw_find(word->base, &event, error);
	if (result == -ENOENT)
		result = libpc_breakpoint_find(word->base, &event, error);
	if (result == -ENOENT && strchr(word->base, '/'))
		result = find_by_terms(word->base, &event, error);
	else if (result == -ENOENT)
		return add_looked_up(word);
	return result ?: add_event(word->parser, &event, word->text, word->modifiers);
}

static bool take(struct parser *parser, char c)
{
	parser->at += strspn(parser->at, SPACES);
	if (*parser->at != c)
		return false;
	parser->at += !!c;
	return true;
}

/* Take the text up to the next comma or brace, less the spaces around it. */
static int scan_word(struct parser *parser, char *text)
{
	const char *start = parser->at + strspn(parser->at, SPACES), *end;
	bool has_terms = !starts_with(start, BREAKPOINT_PREFIX), in_terms = false, quoted = false;

	for (end = start; *end && (in_terms || !strchr(",{}", *end)); end++) {
		if (*end == '\'' && in_terms)
			quoted = !quoted;
		else if (*end == '/' && has_terms && !quoted)
			in_terms = !in_terms;
	}
	while (end > start && strchr(SPACES, end[-1]))
		end--;

	parser->at = start;
	if (end == start)
		return syntax_error(parser, "put the name of an event there");
	if (end - start > (ptrdiff_t)MAX_NAME)
		return syntax_error(parser, "shorten the name that starts there");
	*(char *)mempcpy(text, start, end - start) = '\0';
	parser->at = end;
	return 0;
}

static int parse_event(struct parser *parser)
{
	struct word word = { .parser = parser };

	return scan_word(parser, word.text) ?: add_word(&word);
}

static int parse_group(struct parser *parser)
{
	size_t first = parser->nr;
	unsigned int modifiers = 0;
	char text[NAME_BYTES];
	int result;

	do {
		if (take(parser, '{'))
			return syntax_error(parser, "do not put a group within a group");
		result = parse_event(parser);
		if (result)
			return result;
	} while (take(parser, ','));
	if (!take(parser, '}'))
		return syntax_error(parser, "close the group with '}'");

	if (take(parser, ':')) {
		if (scan_word(parser, text))
			return syntax_error(parser, "put the group's modifiers there");
		modifiers = libpc_parse_modifiers(text);
		if (!modifiers)
			return libpc_bad_modifiers(text, parser->error);
	}

	for (size_t i = first; i < parser->nr; i++) {
		libpc_apply_modifiers(&parser->events[i], modifiers);
		libpc_append_modifiers(parser->events[i].name, modifiers);
		if (i > first)
			parser->events[i].flags |= PERF_COUNTER_MEMBER;
		modifiers &= ~LEADER_MODIFIERS;
	}
	return 0;
}

int perf_counter_parse(const char *text, struct perf_counter_event **events,
		       struct perf_counter_error *error)
{
	struct parser parser = { .text = text ?: "", .at = text ?: "", .error = error };
	int result;

	do {
		result = take(&parser, '{') ? parse_group(&parser) : parse_event(&parser);
	} while (!result && take(&parser, ','));
	if (!result && !take(&parser, '\0'))
		result = syntax_error(&parser, "put a comma between events, and braces in pairs");

	if (result) {
		free(parser.events);
		*events = NULL;
		return result;
	}
	*events = parser.events;
	return parser.nr;
}
