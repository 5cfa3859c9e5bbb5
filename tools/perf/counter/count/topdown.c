// SPDX-License-Identifier: GPL-2.0
/* The slots, and each of their four shares, are a weighted sum of one group's counts. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "count/topdown.h"
#include "util/util.h"

#define PMU_DIR		"/sys/devices/system/cpu/perf_counters/"
#define MAX_INPUTS	5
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

static const struct recipe {
	const char		*cores;		/* as sysfs names them, between spaces */
	const struct formula	*formula;
	const char		*codes[MAX_INPUTS];
} recipes[] = {
	{ " sandy-bridge ivy-bridge haswell broadwell ", &four_wide,
	  { "r02c2", "r010e", "r019c", "r100030d", "cycles" } },
	{ " skylake ", &four_wide, { "r02c2", "r010e", "r019c", "r010d", "cycles" } },
	{ " ice-lake golden-cove redwood-cove lion-cove panther-cove ", &counted_slots,
	  { "r02c2", "r01a4", "r019c", "r02a4" } },
	{ " gracemont ", &counted_shares, { "r00c2", "r0073", "r0071", "r0074" } },
	{ " crestmont ", &counted_shares, { "r0072", "r0073", "r0071", "r0074" } },
	{ " skymont arctic-wolf ", &counted_shares, { "r02c2", "r0073", "r019c", "r02a4" } },
	{ " zen4 ", &six_wide, { "r00c1", "r07aa", "r1000001a0", "r100001ea0", "cycles" } },
	{ " zen5 zen6 ", &eight_wide,
	  { "r00c1", "r07aa", "r1000001a0", "r100001ea0", "cycles" } },
};

/* The first word of a file, or an empty one. The next call overwrites it. */
static const char *read_word(const char *path)
{
	static char word[32];
	FILE *file = fopen(path, "re");

	if (!file || fscanf(file, "%31s", word) != 1)
		word[0] = '\0';
	if (file)
		fclose(file);
	return word;
}

static const struct recipe *find_recipe(const char *path)
{
	const char *core = read_word(path);
	char spaced[40];

	if (!*core)
		die("--topdown: this kernel does not name the CPU's cores; use perf's --topdown");
	snprintf(spaced, sizeof(spaced), " %s ", core);
	for (size_t i = 0; i < ARRAY_SIZE(recipes); i++)
		if (strstr(recipes[i].cores, spaced))
			return &recipes[i];
	die("--topdown: no events are known for '%s' cores; try stalled-cycles-frontend", core);
}

static void add_group(struct topdown *topdown, struct event_list *events, const char *path,
		      enum perf_counter_core_type type)
{
	const struct recipe *recipe = find_recipe(path);
	const char *kind = core_type_name(type);

	if (recipe->formula->whole_core && atoi(read_word("/sys/devices/system/cpu/smt/active")))
		note("on this CPU the top-down shares hold only while the sibling thread is idle");
	topdown->groups[topdown->nr_groups++] = (struct topdown_group){ recipe, events->nr };
	for (size_t i = 0; i < MAX_INPUTS && recipe->codes[i]; i++) {
		char *text = xasprintf("%s/%s,name=%s%s%s/", kind, recipe->codes[i],
				       type ? kind : "", type ? "." : "",
				       recipe->formula->names[i]);

		events_add(events, text);
		if (i)
			events->at[events->nr - 1].flags |= PERF_COUNTER_MEMBER;
		free(text);
	}
}

void topdown_add_events(struct topdown *topdown, struct event_list *events)
{
	if (access(PMU_DIR "performance", F_OK)) {
		add_group(topdown, events, PMU_DIR "microarchitecture", PERF_COUNTER_CORE_ANY);
		return;
	}
	add_group(topdown, events, PMU_DIR "performance/microarchitecture",
		  PERF_COUNTER_CORE_PERFORMANCE);
	add_group(topdown, events, PMU_DIR "efficiency/microarchitecture",
		  PERF_COUNTER_CORE_EFFICIENCY);
}

/* Not a number unless all of the inputs were counted. */
static double weigh(const struct recipe *recipe, const int *weights, const struct result *inputs)
{
	double sum = 0;

	for (size_t i = 0; i < MAX_INPUTS && recipe->codes[i]; i++)
		sum += inputs[i].outcome == COUNTED ? weights[i] * inputs[i].count.mean : NAN;
	return sum;
}

const char *topdown_share(const struct topdown *topdown, const struct sheet *sheet, size_t event,
			  double *percent)
{
	for (size_t i = 0; i < topdown->nr_groups; i++) {
		const struct recipe *recipe = topdown->groups[i].recipe;
		const struct result *inputs = &sheet->results[topdown->groups[i].first];
		size_t share = event - topdown->groups[i].first;
		double slots = weigh(recipe, recipe->formula->slots, inputs);

		if (share < NR_SHARES && slots > 0) {
			double part = weigh(recipe, recipe->formula->shares[share], inputs);

			*percent = fmax(100 * part / slots, 0);
			return share_names[share];
		}
	}
	return NULL;
}
