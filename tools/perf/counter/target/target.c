// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "target/target.h"
#include "util/command.h"
#include "util/util.h"

#define ONLINE_CPUS	"/sys/devices/system/cpu/online"
#define MAX_CPU		65535

bool target_option(struct target *target, int option, const char *arg)
{
	switch (option) {
	case 'a':
		target->all_cpus = true;
		return true;
	case 'C':
		target->cpus = arg;
		return true;
	case 'p':
		target->pids = arg;
		return true;
	case 't':
		target->tids = arg;
		return true;
	default:
		return false;
	}
}

static void add_site(struct target *target, pid_t pid, int cpu, pid_t tgid)
{
	/* The array doubles at each power of two. */
	if (!(target->nr_sites & (target->nr_sites - 1)))
		target->sites = xreallocarray(target->sites, 2 * target->nr_sites,
					      sizeof(*target->sites));
	target->sites[target->nr_sites++] = (struct site){ pid, cpu, tgid };
}

static int compare_sites(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	return a->pid - b->pid ?: a->cpu - b->cpu;
}

/* What is named twice must still be counted once. */
static void drop_duplicates(struct target *target)
{
	size_t kept = 1;

	qsort(target->sites, target->nr_sites, sizeof(*target->sites), compare_sites);
	for (size_t i = 1; i < target->nr_sites; i++)
		if (compare_sites(&target->sites[i], &target->sites[kept - 1]))
			target->sites[kept++] = target->sites[i];
	target->nr_sites = kept;
}

static char *trim(char *text)
{
	char *end = strchr(text, '\0');

	while (end > text && isspace((unsigned char)end[-1]))
		*--end = '\0';
	return text + strspn(text, " \t\n");
}

/* Call @add for each number of a list such as "0,2-3". */
static void add_each(struct target *target, const char *option, const char *list,
		     int min, int max, void (*add)(struct target *, int))
{
	char *copy = xstrdup(list), *rest = trim(copy);

	while (rest) {
		char *item = strsep(&rest, ",\n"), *dash = *item ? strchr(item + 1, '-') : NULL;
		long long first, last;

		if (dash)
			*dash = '\0';
		first = parse_number(option, trim(item), min, max);
		last = dash ? parse_number(option, trim(dash + 1), first, max) : first;
		while (first <= last)
			add(target, first++);
	}
	free(copy);
}

static void add_cpu(struct target *target, int cpu)
{
	if (cpu >= sysconf(_SC_NPROCESSORS_CONF))
		die("-C: this machine has no CPU %d; see " ONLINE_CPUS, cpu);
	add_site(target, -1, cpu, -1);
}

static void add_online_cpus(struct target *target)
{
	FILE *file = fopen(ONLINE_CPUS, "re");
	char *line = NULL;
	size_t size = 0;

	if (!file || getline(&line, &size, file) < 0)
		die("cannot read " ONLINE_CPUS ": %m");
	add_each(target, ONLINE_CPUS, line, 0, MAX_CPU, add_cpu);
	free(line);
	fclose(file);
}

/* The process of a thread, or 0 if the thread is gone or a zombie. */
static pid_t process_of(pid_t tid)
{
	char line[256], state = 'X';
	pid_t tgid = 0;
	FILE *status;

	snprintf(line, sizeof(line), "/proc/%d/status", tid);
	status = fopen(line, "re");
	if (!status)
		return 0;
	while (!tgid && fgets(line, sizeof(line), status)) {
		if (!strncmp(line, "State:\t", 7))
			state = line[7];
		else if (!strncmp(line, "Tgid:\t", 6))
			tgid = atoi(line + 6);
	}
	fclose(status);
	return strchr("XZ", state) ? 0 : tgid;
}

static void add_thread(struct target *target, int tid)
{
	pid_t tgid = process_of(tid);

	if (!tgid)
		die("-t: there is no thread %d", tid);
	add_site(target, tid, -1, tgid);
}

static DIR *open_threads(pid_t pid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	return opendir(path);
}

/* The next live thread, or 0 after closing @threads. */
static pid_t next_thread(DIR *threads, pid_t *tgid)
{
	const struct dirent *entry;

	if (!threads)
		return 0;
	while ((entry = readdir(threads))) {
		pid_t tid = atoi(entry->d_name);

		*tgid = tid ? process_of(tid) : 0;
		if (*tgid)
			return tid;
	}
	closedir(threads);
	return 0;
}

static void add_process(struct target *target, int pid)
{
	DIR *threads = open_threads(pid);
	size_t before = target->nr_sites;
	pid_t tid, tgid;

	while ((tid = next_thread(threads, &tgid)))
		add_site(target, tid, -1, tgid);
	if (target->nr_sites == before)
		die("-p: there is no process %d", pid);
}

void target_resolve(struct target *target, pid_t command)
{
	target_free(target);
	if (target_is_cpus(target) && target_is_tasks(target))
		die("-a and -C measure CPUs, and -p and -t threads; choose one kind");

	if (target->cpus)
		add_each(target, "-C", target->cpus, 0, MAX_CPU, add_cpu);
	else if (target->all_cpus)
		add_online_cpus(target);
	if (target->pids)
		add_each(target, "-p", target->pids, 1, INT_MAX, add_process);
	if (target->tids)
		add_each(target, "-t", target->tids, 1, INT_MAX, add_thread);

	if (target_is_command(target)) {
		if (!command)
			die("nothing to measure; give a command, or one of -a, -C, -p and -t");
		add_site(target, command, -1, command);
	}
	drop_duplicates(target);
}

void target_configure(const struct target *target, struct perf_counter_hw_event *hw, bool leader)
{
	hw->inherit = !target_is_cpus(target) && !target->no_inherit;
	hw->disabled = leader;
	hw->enable_on_exec = leader && target_is_command(target);
}

/* A process lives on after its first thread, and may have started others since. */
static bool process_alive(pid_t pid)
{
	DIR *threads = open_threads(pid);
	pid_t tgid;

	if (!next_thread(threads, &tgid))
		return false;
	closedir(threads);
	return true;
}

bool target_alive(const struct target *target)
{
	for (size_t i = 0; i < target->nr_sites; i++) {
		const struct site *site = &target->sites[i];

		if (target->pids ? process_alive(site->tgid) : process_of(site->pid) == site->tgid)
			return true;
	}
	return false;
}

void target_free(struct target *target)
{
	free(target->sites);
	target->sites = NULL;
	target->nr_sites = 0;
}

void note_if_narrowed(const struct perf_counter_event *event)
{
	static bool said;

	if (said || !(event->flags & PERF_COUNTER_NARROWED))
		return;
	said = true;
	note("measuring user mode only; the rest needs root, or kernel.perf_counter_paranoid=1");
}
