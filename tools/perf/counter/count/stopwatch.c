// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/param.h>

#include "count/stopwatch.h"
#include "util/util.h"

#define DURATION	PERF_COUNTER_TOOL_DURATION
#define USER		PERF_COUNTER_TOOL_USER_TIME
#define SYSTEM		PERF_COUNTER_TOOL_SYSTEM_TIME

static unsigned int id_of(const struct perf_counter_event *event)
{
	return event->hw.config & PERF_COUNTER_ID_MASK;
}

void stopwatch_init(struct stopwatch *watch, const struct counters *counters,
		    const struct workload *workload)
{
	*watch = (struct stopwatch){ .counters = counters, .workload = workload };
	for (size_t i = 0; i < counters->events->nr; i++) {
		if (!is_tool_event(&counters->events->at[i]))
			continue;
		watch->sites = watch->sites ?: xcalloc(counters->target->nr_sites,
						       sizeof(*watch->sites));
		watch->needs_cpu_times |= id_of(&counters->events->at[i]) != DURATION;
	}
}

/* /proc rounds down to ticks, and wait() does not, so a clock may seem to go back. */
static void advance(const struct stopwatch *watch, struct site_times *site, unsigned int id,
		    uint64_t clock)
{
	clock = MAX(clock, site->clock[id]);
	if (watch->running)
		site->sum[id] += clock - site->clock[id];
	site->clock[id] = clock;
}

static void advance_by_ticks(const struct stopwatch *watch, struct site_times *site, uint64_t user,
			     uint64_t system)
{
	uint64_t tick = NSEC_PER_SEC / sysconf(_SC_CLK_TCK);

	advance(watch, site, USER, user * tick);
	advance(watch, site, SYSTEM, system * tick);
}

static void advance_cpus(struct stopwatch *watch)
{
	const struct target *target = watch->counters->target;
	unsigned long long user, nice, system, irq, softirq;
	FILE *file = fopen("/proc/stat", "re");
	char line[256];
	int cpu;

	if (!file)
		die("cannot read /proc/stat: %m");
	while (fgets(line, sizeof(line), file) && !strncmp(line, "cpu", 3)) {
		const struct site *site;

		if (line[3] == ' ' || sscanf(line, "cpu%d %llu %llu %llu %*u %*u %llu %llu", &cpu,
					     &user, &nice, &system, &irq, &softirq) != 6)
			continue;
		site = target_find_cpu(target, cpu);
		if (site)
			advance_by_ticks(watch, &watch->sites[site - target->sites], user + nice,
					 system + irq + softirq);
	}
	fclose(file);
}

/* The times of a process include those of the children that it has waited for. */
static void advance_task(const struct stopwatch *watch, struct site_times *times,
			 const struct site *site, bool whole_process)
{
	char *line = whole_process ? read_line("/proc/%d/stat", site->tgid) :
				     read_line("/proc/%d/task/%d/stat", site->tgid, site->pid);
	const char *fields = line ? strrchr(line, ')') : NULL;
	unsigned long long user, system, their_user, their_system;

	if (!fields ||
	    sscanf(fields, ") %*c %*d %*d %*d %*d %*d %*u %*u %*u %*u %*u %llu %llu %llu %llu",
		   &user, &system, &their_user, &their_system) != 4)
		times->gone |= watch->running;
	else if (whole_process && !watch->counters->target->no_inherit)
		advance_by_ticks(watch, times, user + their_user, system + their_system);
	else
		advance_by_ticks(watch, times, user, system);
	free(line);
}

static void advance_tasks(struct stopwatch *watch)
{
	const struct target *target = watch->counters->target;

	for (size_t i = 0; i < target->nr_sites; i++) {
		const struct site *site = &target->sites[i];
		bool whole_process = site->whole_process && !target->each_thread;

		if (!whole_process || !i || site[-1].tgid != site->tgid)
			advance_task(watch, &watch->sites[i], site,
				     whole_process || target_is_command(target));
	}
}

void stopwatch_set(struct stopwatch *watch, uint64_t now, bool running)
{
	const struct target *target = watch->counters->target;
	const struct rusage *usage = &watch->workload->usage;

	if (watch->sites)
		advance(watch, watch->sites, DURATION, now);

	if (watch->needs_cpu_times && target_is_cpus(target)) {
		advance_cpus(watch);
	} else if (watch->needs_cpu_times && target_is_command(target) && watch->workload->exited) {
		advance(watch, watch->sites, USER, timeval_ns(&usage->ru_utime));
		advance(watch, watch->sites, SYSTEM, timeval_ns(&usage->ru_stime));
	} else if (watch->needs_cpu_times) {
		advance_tasks(watch);
	}
	watch->running = running;
	watch->has_run |= running;
}

static uint64_t time_in(const struct site_times *site, unsigned int id, enum span span)
{
	return site->sum[id] - (span == SINCE_LAST_READ ? site->shown[id] : 0);
}

static void read_event(const struct stopwatch *watch, size_t event, struct tally *tallies,
		       enum span span)
{
	const struct counters *counters = watch->counters;
	uint64_t duration = time_in(watch->sites, DURATION, span);
	unsigned int id = id_of(&counters->events->at[event]);

	for (size_t i = 0; i < (id == DURATION ? 1 : counters->target->nr_sites); i++) {
		struct tally *tally = tally_of(counters, tallies, i, event);

		if (counters->target->sites[i].offline && id != DURATION)
			continue;
		tally_add(tally, time_in(&watch->sites[i], id, span), duration, duration);
		tally->never_enabled = !watch->has_run;
		tally->gone |= id != DURATION && watch->sites[i].gone;
	}
}

void stopwatch_read(struct stopwatch *watch, struct tally *tallies, enum span span)
{
	const struct counters *counters = watch->counters;

	if (!watch->sites)
		return;
	for (size_t i = 0; i < counters->events->nr; i++)
		if (is_tool_event(&counters->events->at[i]))
			read_event(watch, i, tallies, span);
	for (size_t i = 0; i < counters->target->nr_sites; i++)
		memcpy(watch->sites[i].shown, watch->sites[i].sum, sizeof(watch->sites->sum));
}

void stopwatch_free(struct stopwatch *watch)
{
	free(watch->sites);
	watch->sites = NULL;
}
