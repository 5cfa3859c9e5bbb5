// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <stdio.h>

#include "kernel/encoding.h"
#include "kernel/pmus.h"
#include "names/generic.h"
#include "names/raw.h"
#include "names/terms.h"
#include "names/vendor.h"

/* These work without sysfs. The terms that only sysfs has are for perf_events. */
static const struct field {
	const char	*name, *format;
	bool		native;
} fields[] = {
	{ "event",		"config:0-7,32-35",	true },
	{ "umask",		"config:8-15,40-47",	true },
	{ "edge",		"config:18",		true },
	{ "inv",		"config:23",		true },
	{ "cmask",		"config:24-31",		true },
	{ "eq",			"config:36",		true },
	{ "config",		NULL,			true },
	{ "any",		"config:21",		false },
	{ "offcore_rsp",	"config1:0-63",		false },
	{ "ldlat",		"config1:0-15",		false },
	{ "frontend",		"config1:0-23",		false },
};

/* An event on its way to libpc_set_codes(). */
struct draft {
	unsigned int			kinds;
	struct core_code		on[NR_KINDS];
	struct perf_counter_event	*event;
	struct perf_counter_error	*error;
};

static struct core_code *code_on(struct draft *draft, int kind)
{
	return &draft->on[kind == ANY_KIND ? 0 : kind];
}

int libpc_raw_find(const char *name, struct perf_counter_event *event,
		   struct perf_counter_error *error)
{
	__u64 code = 0;

	/* A number that is too large has all bits set. */
	if (fold(name[0]) != 'r' || (!libpc_parse_number(name + 1, 16, &code) && !code))
		return -ENOENT;
	if (code & PERF_COUNTER_RAW_FLAG)
		return libpc_fail(error, EINVAL,
				  "the raw code '%s' is too long; keep it to 63 bits", name);
	event->hw.config = PERF_COUNTER_RAW(code);
	return 0;
}

static int add_term(struct draft *draft, int kind, struct term term)
{
	static const struct field of_sysfs;
	struct core_code *code = code_on(draft, kind);
	__u64 config[NR_CONFIGS] = { code->config & ~PERF_COUNTER_RAW_FLAG, code->config1 };
	const struct field *field = &of_sysfs;
	int result;

	if (!is_raw(code->config))
		return libpc_fail(draft->error, EINVAL,
				  "'%s' cannot follow a generic event; give its raw code",
				  term.key);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (same_name(term.key, fields[i].name))
			field = &fields[i];

	result = libpc_set_term(libpc_kind_name(kind), field->format, term, config, draft->error);
	if (result == -ENOENT || config[2])
		return libpc_fail(draft->error, EINVAL,
				  "'%s' is not a term of cpu/.../; use event, umask, edge, inv, cmask, config, name, or an event that 'perf-counter list' shows",
				  term.key);
	if (!result && config[0] & PERF_COUNTER_RAW_FLAG)
		return libpc_fail(draft->error, EINVAL,
				  "'%s=%s' is out of range; keep it to 63 bits", term.key,
				  term.value);
	if (!field->native && (PERF_COUNTER_RAW(config[0]) != code->config || config[1]))
		draft->event->flags |= PERF_COUNTER_VIA_PERF_EVENTS;
	*code = (struct core_code){ PERF_COUNTER_RAW(config[0]), config[1] };
	return result;
}

/* The terms that the vendor's list or sysfs have for a name on one kind of core. */
static bool look_up(const char *name, int kind, char *terms)
{
	const struct vendor_event *listed = libpc_vendor_find_on(name, kind);

	if (!listed)
		return libpc_pmu_read(libpc_kind_name(kind), "events", name, terms, TERMS_BYTES);
	snprintf(terms, TERMS_BYTES, "%s", listed->terms);
	return true;
}

static int add_named(struct draft *draft, int kind, const char *name)
{
	struct perf_counter_event whole = { .hw.config = PERF_COUNTER_RAW(0) };
	char terms[TERMS_BYTES], *rest = terms;
	int result = 0;

	if (!look_up(name, kind, terms))
		return -ENOENT;
	if (!libpc_generic_find(terms, &whole))
		rest = NULL;
	*code_on(draft, kind) = (struct core_code){ .config = whole.hw.config };
	while (rest && !result)
		result = add_term(draft, kind, libpc_next_term(&rest));
	return result;
}

/* A name is looked up for each kind of core of a hybrid CPU, unless the draft has one. */
static int take_name(struct draft *draft, const char *name)
{
	unsigned int wanted = draft->kinds ?: libpc_core_kinds(), found = 0;

	if (!wanted)
		return add_named(draft, ANY_KIND, name);
	for (int kind = 0; kind < NR_KINDS; kind++) {
		int result = wanted & KIND_BIT(kind) ? add_named(draft, kind, name) : -ENOENT;

		if (!result)
			found |= KIND_BIT(kind);
		else if (result != -ENOENT)
			return result;
	}
	draft->kinds = found ?: draft->kinds;
	return found ? 0 : -ENOENT;
}

int libpc_core_find(const char *name, struct perf_counter_event *event,
		    struct perf_counter_error *error)
{
	struct draft draft = { .event = event, .error = error };
	int result = take_name(&draft, name);

	if (!result)
		libpc_set_codes(event, draft.kinds, draft.on);
	return result;
}

/* The first term may be a whole event, as in "cpu_atom/instructions/". */
static int take_whole_event(struct draft *draft, int kind, const char *name)
{
	if (libpc_generic_find(name, draft->event) && libpc_raw_find(name, draft->event, NULL))
		return take_name(draft, name);

	/* A software event is the same on all cores. */
	if (!uses_pmu(draft->event->hw.config)) {
		kind = ANY_KIND;
		draft->kinds = 0;
	}
	code_on(draft, kind)->config = draft->event->hw.config;
	return 0;
}

static int add_term_everywhere(struct draft *draft, struct term term)
{
	int result = draft->kinds ? 0 : add_term(draft, ANY_KIND, term);

	for (int kind = 0; !result && kind < NR_KINDS; kind++)
		if (draft->kinds & KIND_BIT(kind))
			result = add_term(draft, kind, term);
	return result;
}

int libpc_core_terms(int kind, char *terms, struct perf_counter_event *event,
		     struct perf_counter_error *error)
{
	struct draft draft = { .event = event, .error = error };

	draft.kinds = kind == ANY_KIND ? 0 : KIND_BIT(kind);
	code_on(&draft, kind)->config = PERF_COUNTER_RAW(0);
	for (char *rest = terms; rest;) {
		struct term term = libpc_next_term(&rest);
		int result = -ENOENT;

		if (same_name(term.key, "name")) {
			strcpy(event->name, term.value ?: "");
			continue;
		}
		if (term.key == terms && !term.value)
			result = take_whole_event(&draft, kind, term.key);
		if (result == -ENOENT)
			result = add_term_everywhere(&draft, term);
		if (result)
			return result;
	}
	libpc_set_codes(event, draft.kinds, draft.on);
	return 0;
}
