// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

#include "kernel/encoding.h"
#include "kernel/pmus.h"
#include "names/other_pmu.h"
#include "names/terms.h"
#include "names/vendor.h"

/* An event on its way to being encoded, by the formats of the first PMU that matches. */
struct draft {
	const char			*wanted;
	char				pmu[NAME_BYTES];
	unsigned int			nr_pmus;
	__u64				config[NR_CONFIGS];
	struct perf_counter_event	*event;
	struct perf_counter_error	*error;
};

static int count_if_matching(const char *pmu, void *arg)
{
	struct draft *draft = arg;

	if (libpc_pmu_matches(pmu, draft->wanted) && !draft->nr_pmus++)
		snprintf(draft->pmu, sizeof(draft->pmu), "%s", pmu);
	return 0;
}

static int add_term(struct draft *draft, struct term term)
{
	int result = libpc_set_term(draft->pmu, NULL, term, draft->config, draft->error);

	if (result != -ENOENT)
		return result;
	return libpc_fail(draft->error, EINVAL,
			  "%s has no event or term '%s'; see 'perf-counter list pmu', and %s%s/format",
			  draft->pmu, term.key, PMUS_DIR, draft->pmu);
}

/* @text is a factor and a unit, as in "6.1e-5MiB". The program's locale may want a comma. */
static int set_scale(struct draft *draft, const char *text)
{
	struct encoding *encoding = edit_encoding(draft->event);
	locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	char *unit;

	if (!plain)
		return libpc_no_memory(draft->error);
	encoding->pmu.scale = strtod_l(text, &unit, plain);
	freelocale(plain);
	snprintf(encoding->pmu.unit, sizeof(encoding->pmu.unit), "%s", unit + strspn(unit, " "));
	return 0;
}

/* Sysfs has a file for the terms, and may have one for the factor and one for the unit. */
static bool look_up(const struct draft *draft, const char *name, char *terms, char *scale)
{
	const struct vendor_event *listed = libpc_vendor_find(name);
	char file[NAME_BYTES + 8], factor[64], unit[32];

	if (listed && libpc_pmu_matches(draft->pmu, listed->pmu)) {
		snprintf(terms, TERMS_BYTES, "%s", listed->terms);
		snprintf(scale, TERMS_BYTES, "%s", listed->scale);
		return true;
	}

	snprintf(file, sizeof(file), "%s.scale", name);
	if (!libpc_pmu_read(draft->pmu, "events", file, factor, sizeof(factor)))
		strcpy(factor, "1");
	snprintf(file, sizeof(file), "%s.unit", name);
	if (!libpc_pmu_read(draft->pmu, "events", file, unit, sizeof(unit)))
		unit[0] = '\0';
	snprintf(scale, TERMS_BYTES, "%s %s", factor, unit);
	return libpc_pmu_read(draft->pmu, "events", name, terms, TERMS_BYTES);
}

static int add_named(struct draft *draft, const char *name)
{
	char terms[TERMS_BYTES], scale[TERMS_BYTES], *rest = terms;
	int result;

	if (!look_up(draft, name, terms, scale))
		return -ENOENT;
	result = set_scale(draft, scale);
	while (rest && !result)
		result = add_term(draft, libpc_next_term(&rest));
	return result;
}

static int add_terms(struct draft *draft, char *rest)
{
	int result = 0;

	while (rest && !result) {
		struct term term = libpc_next_term(&rest);

		if (same_name(term.key, "name")) {
			strcpy(draft->event->name, term.value ?: "");
			continue;
		}
		result = term.value ? -ENOENT : add_named(draft, term.key);
		if (result == -ENOENT)
			result = add_term(draft, term);
	}
	return result;
}

static int differs_from_sort(const char *pmu, void *arg)
{
	struct draft *draft = arg;
	char sort[NAME_BYTES];

	libpc_pmu_sort(draft->pmu, sort);
	return libpc_pmu_matches(pmu, sort) != libpc_pmu_matches(pmu, draft->wanted);
}

int libpc_pmu_terms(const char *pmu, char *terms, struct perf_counter_event *event,
		    struct perf_counter_error *error)
{
	struct draft draft = { .wanted = pmu, .event = event, .error = error };
	struct encoding *encoding;
	int result;

	libpc_each_pmu(count_if_matching, &draft);
	if (!draft.nr_pmus)
		return -ENOENT;
	if (draft.nr_pmus > 1 && (libpc_each_pmu(differs_from_sort, &draft) ||
				  !libpc_pmu_is_uncore(draft.pmu)))
		return libpc_fail(error, EINVAL,
				  "'%s' matches PMUs that cannot be added up; name one, such as %s, or all of a sort",
				  pmu, draft.pmu);
	result = add_terms(&draft, *terms ? terms : NULL);
	if (result)
		return result;

	encoding = libpc_set_other_pmu(event, libpc_pmu_type(draft.pmu));
	memcpy(encoding->pmu.config, draft.config, sizeof(draft.config));
	encoding->all_pmus = draft.nr_pmus > 1;
	if (libpc_pmu_is_uncore(draft.pmu))
		event->flags |= PERF_COUNTER_UNCORE;
	return 0;
}

static int take_if_it_has_event(const char *pmu, void *arg)
{
	struct draft *draft = arg;
	char terms[TERMS_BYTES];

	if (libpc_find_kind(pmu) != NR_KINDS ||
	    !libpc_pmu_read(pmu, "events", draft->wanted, terms, sizeof(terms)))
		return 0;
	libpc_pmu_sort(pmu, draft->pmu);
	return 1;
}

int libpc_pmu_find(const char *name, struct perf_counter_event *event,
		   struct perf_counter_error *error)
{
	const struct vendor_event *listed = libpc_vendor_find(name);
	struct draft draft = { .wanted = name };
	char terms[NAME_BYTES];

	snprintf(terms, sizeof(terms), "%s", name);
	if (listed && libpc_find_kind(listed->pmu) == NR_KINDS)
		return libpc_pmu_terms(listed->pmu, terms, event, error);
	if (!libpc_each_pmu(take_if_it_has_event, &draft))
		return -ENOENT;
	return libpc_pmu_terms(draft.pmu, terms, event, error);
}

/* 0 unless it is made of r, w and x. */
static unsigned int parse_access(const char *text)
{
	unsigned int access = 0;

	for (; *text; text++) {
		const char *at = strchr("rwx", fold(*text));

		if (!at)
			return 0;
		access |= *at == 'r' ? HW_BREAKPOINT_R : *at == 'w' ? HW_BREAKPOINT_W :
			  HW_BREAKPOINT_X;
	}
	return access;
}

int libpc_breakpoint_find(const char *name, struct perf_counter_event *event,
			  struct perf_counter_error *error)
{
	char text[NAME_BYTES], *rest = text, *length, *address;
	struct encoding *encoding;
	unsigned int access;
	__u64 start, bytes;

	if (!starts_with(name, BREAKPOINT_PREFIX))
		return -ENOENT;
	snprintf(text, sizeof(text), "%s", name + strlen(BREAKPOINT_PREFIX));
	length = strsep(&rest, ":");
	address = strsep(&length, "/");
	access = parse_access(rest ?: "rw");
	bytes = access == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;

	if (!access || !libpc_parse_number(address, 10, &start) ||
	    (length && !libpc_parse_number(length, 10, &bytes)))
		return libpc_fail(error, EINVAL,
				  "'%s' is not a breakpoint; write mem:ADDRESS[/LENGTH][:ACCESS], as in mem:0x1000/8:w",
				  name);
	encoding = libpc_set_other_pmu(event, PERF_TYPE_BREAKPOINT);
	encoding->bp_type = access;
	/* bp_addr and bp_len are other names for these. */
	encoding->pmu.config[1] = start;
	encoding->pmu.config[2] = bytes;
	return 0;
}
