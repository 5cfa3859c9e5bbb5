// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "gate/functions.h"
#include "gate/totals.h"
#include "util/util.h"

#define SAMPLE		'+'

struct location {
	uint64_t address;
	uint32_t checksum;
};

static struct location take_location(char **text)
{
	struct location location = { .address = strtoull(*text, text, 16) };

	location.checksum = strtoul(*text, text, 16);
	return location;
}

static const struct code_name *take_name(struct names *names, char **text)
{
	struct location location = take_location(text);

	return names_find(names, location.address, location.checksum);
}

/* @text is at " NAME=COUNT" or " CALL()=COUNT", or a list of those. */
static void add_costs(struct costs *costs, char *text)
{
	while (*text == ' ') {
		size_t length = strcspn(++text, "(=");
		bool is_call = text[length] == '(';
		char name[32] = {};
		int64_t count;

		if (length >= sizeof(name) || !text[length])
			die(TOTALS_DAMAGED);
		memcpy(name, text, length);
		count = strtoull(text + length + strlen(is_call ? "()=" : "="), &text, 10);
		if (is_call)
			costs_add_calls(costs, name, count);
		else if (cost_by_key(name) != NR_COSTS)
			costs->of[cost_by_key(name)] += count;
		else
			die(TOTALS_DAMAGED);
	}
}

void ledger_place(struct names *names, const char *rows)
{
	for (char *row = (char *)rows; totals_is_row(row); row = strchr(row, '\n') + 1) {
		struct location location;

		if (*row == SAMPLE)
			continue;
		location = take_location(&row);
		names_place(names, location.address, location.checksum);
	}
}

void costs_add_rows(struct costs *sum, const char *rows)
{
	for (char *row = (char *)rows; totals_is_row(row); row = strchr(row, '\n') + 1) {
		if (*row == SAMPLE)
			continue;
		take_location(&row);
		add_costs(sum, row);
	}
}

/* Find or add @name in @items, which are the callers of @callee unless that is NULL. */
static struct item *find_item(struct ledger *ledger, struct items *items,
			      const struct code_name *name, const struct code_name *callee)
{
	size_t position = (size_t)hash_find(&ledger->positions, (uintptr_t)name,
					    (uintptr_t)callee);

	if (!position) {
		items_add(items, name->file, name->function);
		position = items->nr;
		hash_insert(&ledger->positions, (uintptr_t)name, (uintptr_t)callee,
			    (void *)position);
	}
	return &items->at[position - 1];
}

/* A sample in a library goes to the innermost of its callers that is the user's. */
static void add_sample(struct ledger *ledger, struct names *names, char *text)
{
	int64_t cycles = strtoll(text, &text, 10);
	const struct code_name *callee = take_name(names, &text), *caller = callee;
	struct items *callers;

	while (!caller->is_users && *text == ' ')
		caller = take_name(names, &text);
	if (caller == callee || !caller->is_users)
		return;
	callers = &find_item(ledger, &ledger->functions, callee, NULL)->callers;
	find_item(ledger, callers, caller, callee)->costs.of[COST_CYCLES] += cycles;
}

void ledger_add(struct ledger *ledger, struct names *names, const char *rows)
{
	for (char *row = (char *)rows; totals_is_row(row); row = strchr(row, '\n') + 1) {
		const struct code_name *name;

		if (*row == SAMPLE) {
			add_sample(ledger, names, row);
			continue;
		}
		name = take_name(names, &row);
		add_costs(&find_item(ledger, &ledger->functions, name, NULL)->costs, row);
	}
}

static void scale_costs(struct costs *costs, double scale, int cycles_per_ns)
{
	costs_scale(costs, scale);
	costs->of[COST_CPU_TIME] = costs->of[COST_CYCLES] / cycles_per_ns;
}

/* Samples give only each caller's share of the function's time. */
static void share_out(struct item *function)
{
	struct items *callers = &function->callers;
	double sampled = 0;

	for (size_t i = 0; i < callers->nr; i++)
		sampled += callers->at[i].costs.of[COST_CYCLES];
	for (size_t i = 0; i < callers->nr; i++) {
		struct costs *costs = &callers->at[i].costs;

		*costs = (struct costs){
			.of[COST_CPU_TIME] = costs->of[COST_CYCLES] / sampled *
					     function->costs.of[COST_CPU_TIME],
		};
	}
	items_sort(callers);
}

void ledger_finish(struct ledger *ledger, struct item *item, double scale, int cycles_per_ns)
{
	for (size_t i = 0; i < ledger->functions.nr; i++) {
		struct item *function = &ledger->functions.at[i];

		costs_add(&item->costs, &function->costs, 1);
		scale_costs(&function->costs, scale, cycles_per_ns);
		share_out(function);
	}
	scale_costs(&item->costs, scale, cycles_per_ns);
	items_sort(&ledger->functions);
	item->functions = ledger->functions;
	hash_free(&ledger->positions, NULL);
}
