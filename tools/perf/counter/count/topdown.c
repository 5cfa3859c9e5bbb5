// SPDX-License-Identifier: GPL-2.0
/* The slots, and each of their four shares, are a weighted sum of a few counts. */
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

#include "count/topdown.h"
#include "util/util.h"

#define MAX_INPUTS	TOPDOWN_INPUTS
#define NR_SHARES	4

/* Share n stands beside input n. */
static const char *const share_names[NR_SHARES] = {
	"retiring", "bad speculation", "frontend bound", "backend bound",
};

struct formula {
	const char	*names[MAX_INPUTS];
	int		slots[MAX_INPUTS];
	int		shares[NR_SHARES][MAX_INPUTS];
	bool		whole_core;	/* it holds only while the sibling thread is idle */
};

/* The inputs of four_wide, which takes all of its cores' counters. */
enum { RETIRED, ISSUED, BUBBLES, RECOVERY, CYCLES };

static const struct formula four_wide = {
	{ "slots-retired", "slots-issued", "fetch-bubbles", "recovery-cycles", "core-cycles" },
	{ 0, 0, 0, 0, 4 },
	{ { 1 }, { -1, 1, 0, 4 }, { 0, 0, 1 }, { 0, -1, -1, -4, 4 } },
	true,
};

static const struct formula counted_slots = {
	{ "slots-retired", "slots", "slots-frontend", "slots-backend" },
	{ 0, 1 },
	{ { 1 }, { -1, 1, -1, -1 }, { 0, 0, 1 }, { 0, 0, 0, 1 } },
	false,
};

/* Micro-ops that the front end dropped were on a wrong path, and so are bad speculation. */
static const struct formula less_dropped = {
	{ "slots-retired", "slots", "slots-frontend", "slots-backend", "uops-dropped" },
	{ 0, 1 },
	{ { 1 }, { -1, 1, -1, -1, 1 }, { 0, 0, 1, 0, -1 }, { 0, 0, 0, 1 } },
	false,
};

/* Ice Lake also fails to give the back end one cycle, of five slots, for each clear. */
static const struct formula less_dropped_plus_clears = {
	{ "slots-retired", "slots", "slots-frontend", "slots-backend", "uops-dropped", "clears" },
	{ 0, 1 },
	{ { 1 }, { -1, 1, -1, -1, 1, -5 }, { 0, 0, 1, 0, -1 }, { 0, 0, 0, 1, 0, 5 } },
	false,
};

static const struct formula counted_shares = {
	{ "slots-retired", "slots-wasted", "slots-frontend", "slots-backend" },
	{ 1, 1, 1, 1 },
	{ { 1 }, { 0, 1 }, { 0, 0, 1 }, { 0, 0, 0, 1 } },
	false,
};

/* On Zen, the slots that the four leave over went to the sibling thread. */
static const struct formula six_wide = {
	{ "slots-retired", "slots-issued", "slots-frontend", "slots-backend", "core-cycles" },
	{ 0, 0, 0, 0, 6 },
	{ { 1 }, { -1, 1 }, { 0, 0, 1 }, { 0, 0, 0, 1 } },
	false,
};

static const struct formula eight_wide = {
	{ "slots-retired", "slots-issued", "slots-frontend", "slots-backend", "core-cycles" },
	{ 0, 0, 0, 0, 8 },
	{ { 1 }, { -1, 1 }, { 0, 0, 1 }, { 0, 0, 0, 1 } },
	false,
};

struct recipe {
	const struct formula	*formula;
	const char		*codes[MAX_INPUTS];
};

static const struct recipe
sandy_bridge =	{ &four_wide, { "r02c2", "r010e", "r019c", "r100030d", "cycles" } },
skylake =	{ &four_wide, { "r02c2", "r010e", "r019c", "r010d", "cycles" } },
ice_lake =	{ &less_dropped_plus_clears,
		  { "r02c2", "r01a4", "r019c", "r02a4", "r100d", "r104010d" } },
golden_cove =	{ &less_dropped, { "r02c2", "r01a4", "r019c", "r02a4", "r10ad" } },
lion_cove =	{ &counted_slots, { "r02c2", "r01a4", "r019c", "r02a4" } },
gracemont =	{ &counted_shares, { "r00c2", "r0073", "r0071", "r0074" } },
crestmont =	{ &counted_shares, { "r0072", "r0073", "r0071", "r0074" } },
skymont =	{ &counted_shares, { "r02c2", "r0073", "r019c", "r02a4" } },
zen4 =		{ &six_wide, { "r00c1", "r07aa", "r1000001a0", "r100001ea0", "cycles" } },
zen5 =		{ &eight_wide, { "r00c1", "r07aa", "r1000001a0", "r100001ea0", "cycles" } };

#define INTEL(family, models)	"GenuineIntel-" #family "-@(" models ")?(-*)"
#define AMD(family, models)	"AuthenticAMD-" #family "-@(" models ")?(-*)"

/* A recipe is named after the first core that has its events. */
static const struct model {
	const char		*pattern;	/* for perf_counter_cpu_id() */
	const struct recipe	*kinds[TOPDOWN_KINDS];
} models[] = {
	{ INTEL(6, "2A|2D|3A|3E|3C|3F|45|46|3D|47|4F|56"),	{ &sandy_bridge } },
	{ INTEL(6, "4E|5E|55|8E|9E|A5|A6"),			{ &skylake } },
	{ INTEL(6, "6A|6C|7D|7E|8C|8D|A7"),			{ &ice_lake } },
	{ INTEL(6, "8F|CF|D7|AD|AE"),				{ &golden_cove } },
	{ INTEL(6, "97|9A|B7|BA|BF"),				{ &golden_cove, &gracemont } },
	{ INTEL(6, "AA|AC|B5"),					{ &golden_cove, &crestmont } },
	{ INTEL(6, "C6|BD|CC|D5|E5"),				{ &lion_cove, &skymont } },
	{ INTEL(6, "C5"),				{ &lion_cove, &skymont, &crestmont } },
	{ INTEL(18, "1|3"),					{ &lion_cove, &skymont } },
	{ INTEL(19, "1"),					{ &lion_cove } },
	{ INTEL(6, "BE"),					{ &gracemont } },
	{ INTEL(6, "AF|B6"),					{ &crestmont } },
	{ INTEL(6, "DD"),					{ &skymont } },
	{ AMD(25, "[16-9A][0-9A-F]"),				{ &zen4 } },
	{ AMD(26, "+([0-9A-F])"),				{ &zen5 } },
};

static const struct model *find_model(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (!fnmatch(models[i].pattern, perf_counter_cpu_id(), FNM_EXTMATCH))
			return &models[i];
	die("--topdown: no events are known for this CPU, %s; try stalled-cycles-frontend",
	    perf_counter_cpu_id());
}

/* @kind is NULL on a CPU with one kind of core. Return the event's place. */
static size_t add_input(struct event_list *events, const struct recipe *recipe, const char *kind,
			size_t input, bool leads)
{
	char *text = xasprintf("%s/%s,name=%s%s%s/", kind ?: "cpu", recipe->codes[input],
			       kind ?: "", kind ? "." : "", recipe->formula->names[input]);

	events_add(events, text);
	if (!leads)
		events->at[events->nr - 1].flags |= PERF_COUNTER_MEMBER;
	free(text);
	return events->nr - 1;
}

/* The two take turns, and each has the cycles to which its counts belong. */
static void add_two_groups(struct topdown_core *core, struct event_list *events)
{
	static const size_t order[] = { RETIRED, ISSUED, CYCLES, BUBBLES, RECOVERY };

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		core->inputs[order[i]] = add_input(events, core->recipe, NULL, order[i],
						   order[i] == RETIRED || order[i] == BUBBLES);
	core->second_cycles = add_input(events, core->recipe, NULL, CYCLES, false);
}

static void add_core(struct topdown *topdown, struct event_list *events,
		     const struct recipe *recipe, const char *kind, bool beside_watchdog)
{
	struct topdown_core *core = &topdown->cores[topdown->nr_cores++];
	char *smt = read_line("/sys/devices/system/cpu/smt/active");

	if (recipe->formula->whole_core && smt && atoi(smt))
		note("on this CPU the top-down shares hold only while the sibling thread is idle");
	free(smt);

	*core = (struct topdown_core){ .recipe = recipe };
	if (recipe->formula == &four_wide && beside_watchdog) {
		add_two_groups(core, events);
		return;
	}
	for (size_t i = 0; i < MAX_INPUTS && recipe->codes[i]; i++)
		core->inputs[i] = add_input(events, recipe, kind, i, !i);
}

void topdown_add_events(struct topdown *topdown, struct event_list *events, bool beside_watchdog)
{
	const struct model *model = find_model();
	const unsigned int last = TOPDOWN_KINDS - 1;

	add_core(topdown, events, model->kinds[0], perf_counter_core_kind(0), beside_watchdog);
	if (model->kinds[last] && !perf_counter_core_kind(last)) {
		note("leaving out the efficiency cores: this kernel mixes in the low-power ones");
		return;
	}
	for (unsigned int i = 1; i <= last && model->kinds[i] && perf_counter_core_kind(i); i++)
		add_core(topdown, events, model->kinds[i], perf_counter_core_kind(i), false);
}

/* Not a number unless it was counted. */
static double count_of(const struct sheet *sheet, size_t event)
{
	return sheet->results[event].outcome == COUNTED ? sheet->results[event].count.mean : NAN;
}

static double weigh(const struct topdown_core *core, const int *weights, const struct sheet *sheet)
{
	double sum = 0;

	for (size_t i = 0; i < MAX_INPUTS && core->recipe->codes[i]; i++) {
		double count = count_of(sheet, core->inputs[i]);

		if (core->second_cycles && (i == BUBBLES || i == RECOVERY))
			count *= count_of(sheet, core->inputs[CYCLES]) /
				 count_of(sheet, core->second_cycles);
		sum += weights[i] * count;
	}
	return sum;
}

const char *topdown_share(const struct topdown *topdown, const struct sheet *sheet, size_t event,
			  double *percent)
{
	for (size_t i = 0; i < topdown->nr_cores * NR_SHARES; i++) {
		const struct topdown_core *core = &topdown->cores[i / NR_SHARES];
		const struct formula *formula = core->recipe->formula;
		size_t share = i % NR_SHARES;
		double slots;

		if (core->inputs[share] != event)
			continue;
		slots = weigh(core, formula->slots, sheet);
		if (slots > 0) {
			double part = weigh(core, formula->shares[share], sheet);

			*percent = fmax(100 * part / slots, 0);
			return share_names[share];
		}
	}
	return NULL;
}
