// SPDX-License-Identifier: GPL-2.0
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
#include "names/generic.h"
#include "names/nearest.h"
#include "names/pfm.h"
#include "names/raw.h"
#include "names/tracefs.h"

/* A name leaves room for its group's modifiers, and for ":u". */
#define MAX_NAME	(NAME_BYTES - 16)
#define MAX_EVENTS	65536

/* In the order of their bits. */
static const char modifier_letters[] = "ukqDe";

enum modifier {
	USER		= 1U << 0,
	KERNEL		= 1U << 1,
	NO_IRQ		= 1U << 2,
	PINNED		= 1U << 3,
	EXCLUSIVE	= 1U << 4,
};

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

static int bad_modifiers(const struct parser *parser, const char *text)
{
	return libpc_fail(parser->error, EINVAL,
			  "':%s' is not a modifier; use u (user), k (kernel), q (no interrupt handlers), D (pinned) or e (exclusive)",
			  text);
}

/* 0 unless all of @text is modifiers. */
static unsigned int parse_modifiers(const char *text)
{
	unsigned int modifiers = 0;

	for (; *text; text++) {
		size_t bit = 0;

		while (fold(modifier_letters[bit]) != fold(*text))
			if (!modifier_letters[++bit])
				return 0;
		modifiers |= 1U << bit;
	}
	return modifiers;
}

static void apply_modifiers(struct perf_counter_event *event, unsigned int modifiers)
{
	struct perf_counter_hw_event *hw = &event->hw;

	if (modifiers & (USER | KERNEL)) {
		if (event->flags & PERF_COUNTER_ANY_MODE) {
			hw->exclude_user = 1;
			hw->exclude_kernel = 1;
		}
		hw->exclude_user &= !(modifiers & USER);
		hw->exclude_kernel &= !(modifiers & KERNEL);
		event->flags &= ~PERF_COUNTER_ANY_MODE;
	}
	hw->exclude_irq |= !!(modifiers & NO_IRQ);
	hw->pinned |= !!(modifiers & PINNED);
	hw->exclusive |= !!(modifiers & EXCLUSIVE);
}

static void append_modifiers(char *name, unsigned int modifiers)
{
	char *end = strchr(name, '\0');

	if (modifiers)
		*end++ = ':';
	for (size_t bit = 0; modifier_letters[bit]; bit++)
		if (modifiers & 1U << bit)
			*end++ = modifier_letters[bit];
	*end = '\0';
}

static int add_event(struct parser *parser, const struct perf_counter_hw_event *hw,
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

	event = memset(&parser->events[parser->nr++], 0, sizeof(*event));
	event->hw = *hw;
	event->flags = libpc_config_flags(hw->config);
	if (!hw->exclude_user && !hw->exclude_kernel)
		event->flags |= PERF_COUNTER_ANY_MODE;
	memcpy(event->name, name, strnlen(name, MAX_NAME));
	apply_modifiers(event, modifiers);
	return 0;
}

static int add_if_matching(const struct perf_counter_event_info *info, void *arg)
{
	const struct word *word = arg;
	struct perf_counter_hw_event hw = {};
	char name[NAME_BYTES];

	if (fnmatch(word->base, info->name, FNM_CASEFOLD) || libpc_tracepoint_find(info->name, &hw))
		return 0;
	snprintf(name, MAX_NAME, "%s", info->name);
	append_modifiers(name, word->modifiers);
	return add_event(word->parser, &hw, name, word->modifiers);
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
	struct perf_counter_hw_event hw = {};
	int result;

	/* What looks like a modifier may be a unit mask, or libpfm4's own "e" for edge. */
	if (word->modifiers & ~(USER | KERNEL) && !libpc_model_find(word->text, &hw, NULL))
		return add_event(word->parser, &hw, word->text, 0);
	result = libpc_model_find(word->base, &hw, word->parser->error);
	return result ?: add_event(word->parser, &hw, word->text, word->modifiers);
}

static int reject(struct word *word)
{
	struct perf_counter_error *error = word->parser->error;
	char *colon = strchr(word->base, ':'), label[NAME_BYTES];
	struct perf_counter_hw_event hw;
	bool known;

	if (!colon)
		return libpc_unknown_name(word->base, error);

	*colon = '\0';
	known = !libpc_generic_find(word->base, &hw) ||
		!libpc_raw_find(word->base, &hw, label, NULL);
	*colon = ':';
	if (known)
		return bad_modifiers(word->parser, colon + 1);
	/* libpfm4's names are in capitals, and tracepoints are not. */
	if (word->base[0] == fold(word->base[0]) && colon[1] != ':' &&
	    libpc_tracefs_check(word->base, error))
		return -errno;
	return libpc_unknown_name(word->base, error);
}

static int split_modifiers(struct word *word)
{
	char *slash, *colon;

	strcpy(word->base, word->text);
	while ((colon = strrchr(word->base, ':')) && parse_modifiers(colon + 1)) {
		word->modifiers |= parse_modifiers(colon + 1);
		*colon = '\0';
	}

	/* After cpu/.../ they need no colon. */
	slash = strrchr(word->base, '/');
	if (!slash || slash == strchr(word->base, '/') || !slash[1])
		return 0;
	if (!parse_modifiers(slash + 1))
		return bad_modifiers(word->parser, slash + 1 + (slash[1] == ':'));
	word->modifiers |= parse_modifiers(slash + 1);
	slash[1] = '\0';
	return 0;
}

static int add_word(struct word *word)
{
	struct perf_counter_hw_event hw = {};
	char label[NAME_BYTES] = "";
	int result = split_modifiers(word);

	if (result)
		return result;
	result = libpc_generic_find(word->base, &hw);
	if (result == -ENOENT)
		result = libpc_raw_find(word->base, &hw, label, word->parser->error);
	if (!result)
		return add_event(word->parser, &hw, *label ? label : word->text, word->modifiers);

	if (result == -ENOENT)
		result = add_tracepoints(word);
	if (result == -ENOENT)
		result = add_model_event(word);
	return result == -ENOENT ? reject(word) : result;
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
	bool in_terms = false, quoted = false;

	for (end = start; *end && (in_terms || !strchr(",{}", *end)); end++) {
		if (*end == '\'' && in_terms)
			quoted = !quoted;
		else if (*end == '/' && !quoted)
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
		modifiers = parse_modifiers(text);
		if (!modifiers)
			return bad_modifiers(parser, text);
	}

	for (size_t i = first; i < parser->nr; i++) {
		apply_modifiers(&parser->events[i], modifiers);
		append_modifiers(parser->events[i].name, modifiers);
		if (i > first)
			parser->events[i].flags |= PERF_COUNTER_MEMBER;
		modifiers &= ~(PINNED | EXCLUSIVE);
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
