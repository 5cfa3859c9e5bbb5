// SPDX-License-Identifier: GPL-2.0
/* What a sample costs, and takes from other CPUs, while more and more CPUs sample. */
#include <fnmatch.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "bench.h"

#define MAX_WRITERS	64
#define MAX_FAULTS	10000
#define FAULTS		(emulated ? 64 : MAX_FAULTS)
#define OTHER_FAULTS	2000	/* for each CPU, as the processes start and end */

static const int sizes[] = { 1, 2, 4, 16, MAX_WRITERS };

static const struct layout {
	const char *name;
	enum scope scope;
	int most_taken;
} layouts[] = {
	{ "CPU-wide", WHOLE_CPU, 0 },
	{ "inherited", INHERITED, 1 },
};

/* Of a fault */
struct means {
	double ticks, locked, taken;
};

struct job {
	struct setup setup;
	int nr;
	const char *pages;
	struct writer {
		pid_t pid;
		int faults;
		struct cost sum;
	} writers[MAX_WRITERS];
	struct means means;
};

static bool picked;

/*
 * perf_events cannot map an inherited counter for all CPUs, so it has a ring on each. A
 * fault's cost depends on the other mappings, so a CPU without a ring gets one like it.
 */
static void open_rings(const struct job *job, struct ring *rings)
{
	const struct setup *setup = &job->setup;
	bool one = setup->side == OURS && setup->scope == INHERITED;
	size_t bytes = (one ? job->nr : 1) * (FAULTS + OTHER_FAULTS) * sizeof(struct sample);

	for (int i = 0; i < job->nr; i++) {
		move_to_cpu(i);
		rings[i] = rings[0];
		if (setup->side == BASELINE || (one && i))
			must(madvise(shared_memory(PAGE_BYTES), PAGE_BYTES, MADV_DONTFORK));
		else
			rings[i] = map_ring(setup->side, open_counter(setup, 0, -1), bytes);
	}
	move_to_cpu(0);
}

/* The emulator's figures leave out the faults that had a tick or another CPU's turn in them. */
static void write_samples(int nth, void *arg)
{
	struct job *job = arg;
	struct writer writer = { .pid = getpid() };
	static struct cost costs[MAX_FAULTS];
	const char *page = job->pages;
	long least = LONG_MAX;

	for (int i = 0; i < FAULTS; i++, page += PAGE_BYTES) {
		pass_turn();
		costs[i] = TIMED(touch(page));
		least = MIN(least, costs[i].ticks);
	}
	pass_turn();

	/* The first brings in all that was written as the process was made. */
	for (int i = 1; i < FAULTS; i++) {
		if (!emulated || costs[i].ticks <= least + least / 4) {
			writer.sum = cost_plus(writer.sum, 1, costs[i]);
			writer.faults++;
		}
	}
	job->writers[nth] = writer;
}

static void run_job(void *arg)
{
	struct ring rings[MAX_WRITERS] = {};
	struct job *job = arg;
	struct cost sum = {};
	double faults = 0;

	job->pages = untouched_pages(FAULTS);
	open_rings(job, rings);
	/* That forgets which CPU has cleared the rings. */
	meter_lines(true);
	run_race(job->nr, write_samples, job);

	for (int i = 0; i < job->nr; i++) {
		const struct writer *writer = &job->writers[i];
		int nr = job->setup.side == BASELINE ? FAULTS :
			 (int)count_samples(&rings[i], writer->pid, touch, touch_end);

		require(nr == FAULTS, "%d samples of %d faults", nr, FAULTS);
		sum = cost_plus(sum, 1, writer->sum);
		faults += writer->faults;
	}
	job->means = (struct means){
		sum.ticks / faults, sum.lines.locked / faults, sum.lines.taken / faults
	};
}

/* To a tenth, and with no sign for what rounds to zero */
static double above(double mean, double baseline)
{
	return (long)(10 * (mean - baseline) + (mean < baseline ? -0.5 : 0.5)) / 10.0;
}

static void show_line(struct table *table, struct verdicts *verdicts, const struct layout *layout,
		      int nr, const struct means *means, const struct means *alone)
{
	const struct means *none = &means[BASELINE], *ours = &means[OURS], *peer = &means[PEER];
	double ticks = ours->ticks - none->ticks, taken = above(ours->taken, none->taken);

	table_cell(table, "%s", layout->name);
	table_cell(table, "%d", nr);
	table_cell(table, "%.0f/%.0f", ticks, peer->ticks - none->ticks);
	if (emulated) {
		table_cell(table, "%g/%g", above(ours->locked, none->locked),
			   above(peer->locked, none->locked));
		table_cell(table, "%.1f/%.1f", taken, above(peer->taken, none->taken));
		table_cell(table, "%d", layout->most_taken);
	}
	table_verdict(table, verdicts, taken <= layout->most_taken &&
		      100 * ticks <= PERCENT_IF_FLAT * (alone[OURS].ticks - alone[BASELINE].ticks));
}

static void run(struct results *results)
{
	static const char *const in_instructions[] = {
		"counter", "CPUs", "instructions", "locked", "lines taken", "goal", ""
	};
	static const char *const in_cycles[] = { "counter", "CPUs", "cycles", "" };
	struct means means[ARRAY_SIZE(layouts)][ARRAY_SIZE(sizes)][NR_SIDES];
	bool broken[ARRAY_SIZE(layouts)] = {};
	struct job *job = shared_memory(sizeof(*job));
	struct table table;
	int nr_sizes = 0;

	while (picked && nr_sizes < ARRAY_SIZE(sizes) && sizes[nr_sizes] <= nr_usable_cpus())
		nr_sizes++;
	meter_lines(picked);
	for (enum side side = BASELINE; side < NR_SIDES; side++) {
		for (int i = 0; i < ARRAY_SIZE(layouts); i++) {
			for (int n = 0; n < nr_sizes; n++) {
				job->setup = (struct setup){ side, .scope = layouts[i].scope,
							     .event = PAGE_FAULTS, .period = 1 };
				job->nr = sizes[n];
				broken[i] |= !run_isolated("cpus", side, run_job, job);
				means[i][n][side] = job->means;
			}
		}
	}
	meter_lines(false);

	if (emulated)
		table_start(&table, in_instructions, ARRAY_SIZE(in_instructions));
	else
		table_start(&table, in_cycles, ARRAY_SIZE(in_cycles));
	for (int i = 0; i < ARRAY_SIZE(layouts); i++) {
		if (broken[i]) {
			table_cell(&table, "%s", layouts[i].name);
			table_broken(&table, &results->verdicts);
		}
		for (int n = 0; n < nr_sizes && !broken[i]; n++)
			show_line(&table, &results->verdicts, &layouts[i], sizes[n], means[i][n],
				  means[i][0]);
	}
	table_print(&table);
}

static bool pick(const char *pattern)
{
	bool matches = !fnmatch(pattern, "cpus", 0);

	picked |= matches;
	return matches;
}

static void list(FILE *out __attribute__((__unused__)))
{
}

const struct part writers_part = { "cpus", "a sample while up to 64 CPUs sample", pick, list, run };
