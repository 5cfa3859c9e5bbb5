// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <perf_counter/group.h>

#include "target/hotplug.h"
#include "target/target.h"
#include "target/threads.h"
#include "util/command.h"
#include "util/containers.h"
#include "util/util.h"

#define ONLINE_CPUS	"/sys/devices/system/cpu/online"
#define POSSIBLE_CPUS	"/sys/devices/system/cpu/possible"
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

void target_suit_cgroups(struct target *target)
{
	if (target_is_tasks(target))
		die("a cgroup is measured with all of its threads; leave out -p and -t");
	target->all_cpus |= !target->cpus;
}

/* Only perf_counter has await_cpu and thread_control. */
static bool uses_perf_counter(void)
{
	return perf_counter_backend(NULL) == PERF_COUNTER_BACKEND_NATIVE;
}

static bool awaits_cpus(const struct target *target)
{
	return target->all_cpus && !target->cpus && !target->online_only && uses_perf_counter();
}

static void add_site(struct target *target, struct site site)
{
	target->sites = grow_array(target->sites, target->nr_sites, sizeof(site));
	target->sites[target->nr_sites++] = site;
}

static int compare_sites(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	return a->tgid - b->tgid ?: a->pid - b->pid ?: a->cpu - b->cpu;
}

/* What is named twice must still be counted once. */
static void drop_duplicates(struct target *target)
{
	size_t kept = 1;

	qsort(target->sites, target->nr_sites, sizeof(*target->sites), compare_sites);
	for (size_t i = 1; i < target->nr_sites; i++) {
		struct site *last = &target->sites[kept - 1], *site = &target->sites[i];

		if (compare_sites(site, last)) {
			target->sites[kept++] = *site;
		} else {
			last->whole_process |= site->whole_process;
			last->offline &= site->offline;
		}
	}
	target->nr_sites = kept;
}

/* Call @add for each number of a list such as "0,2-3". */
static void add_each(struct target *target, const char *option, const char *list,
		     int min, int max, void (*add)(struct target *, int))
{
	size_t nr;
	int *numbers = parse_numbers(option, list, min, max, &nr);

	for (size_t i = 0; i < nr; i++)
		add(target, numbers[i]);
	free(numbers);
}

static void add_cpu(struct target *target, int cpu)
{
	if (cpu >= sysconf(_SC_NPROCESSORS_CONF))
		die("-C: this machine has no CPU %d; see " ONLINE_CPUS, cpu);
	add_site(target, (struct site){ .pid = -1, .cpu = cpu, .tgid = -1 });
}

static void add_possible_cpu(struct target *target, int cpu)
{
	add_site(target, (struct site){ .pid = -1, .cpu = cpu, .tgid = -1, .offline = true });
}

static void add_listed_cpus(struct target *target, const char *path,
			    void (*add)(struct target *, int))
{
	char *line = read_line("%s", path);

	if (!line)
		die("cannot read %s: %m", path);
	add_each(target, path, line, 0, MAX_CPU, add);
	free(line);
}

void target_watch_hotplug(struct target *target)
{
	if (target->watches_hotplug)
		return;
	target->hotplug = hotplug_watch();
	target->watches_hotplug = target->hotplug >= 0;
}

static void add_cpus(struct target *target)
{
	if (!uses_perf_counter() || (target->online_only && !target->cpus))
		target_watch_hotplug(target);
	if (target->cpus) {
		add_each(target, "-C", target->cpus, 0, MAX_CPU, add_cpu);
		return;
	}
	add_listed_cpus(target, ONLINE_CPUS, add_cpu);
	if (awaits_cpus(target))
		add_listed_cpus(target, POSSIBLE_CPUS, add_possible_cpu);
}

static void add_thread(struct target *target, int tid)
{
	pid_t tgid = process_of(tid);

	if (!tgid)
		die("-t: there is no thread %d", tid);
	add_site(target, (struct site){ .pid = tid, .cpu = -1, .tgid = tgid });
}

static void add_threads_of(struct target *target, pid_t pid, bool whole_process)
{
	DIR *threads = open_threads(pid);
	pid_t tid, tgid;

	while ((tid = next_thread(threads, &tgid)))
		add_site(target, (struct site){ tid, -1, tgid, .whole_process = whole_process });
}

static void add_process(struct target *target, int pid)
{
	size_t before = target->nr_sites;

	add_threads_of(target, pid, true);
	if (target->nr_sites == before)
		die("-p: there is no process %d", pid);
}

static void add_all_threads(struct target *target)
{
	DIR *processes = opendir("/proc");
	pid_t pid;

	while ((pid = next_number(processes))) {
		if (target->all_threads || (pid != getpid() && may_watch(pid)))
			add_threads_of(target, pid, target->all_processes);
	}
	if (!target->nr_sites)
		die("/proc shows no threads that this user may watch; is it mounted?");
}

void target_resolve(struct target *target, pid_t command)
{
	target_free(target);
	if (target_is_cpus(target) && target_is_tasks(target))
		die("-a and -C measure CPUs, and -p and -t threads; choose one kind");

	if (target_is_cpus(target))
		add_cpus(target);
	if (target->all_threads || target->all_processes)
		add_all_threads(target);
	if (target->pids)
		add_each(target, "-p", target->pids, 1, INT_MAX, add_process);
	if (target->tids)
		add_each(target, "-t", target->tids, 1, INT_MAX, add_thread);

	if (target_is_command(target)) {
		if (!command)
			die("nothing to measure; give a command, or one of -a, -C, -p and -t");
		add_site(target, (struct site){ .pid = command, .cpu = -1, .tgid = command });
	}
	drop_duplicates(target);
}

void target_choose_all_processes(struct target *target)
{
	DIR *processes = opendir("/proc");
	size_t nr_closed = 0;
	pid_t pid;

	while ((pid = next_number(processes)))
		nr_closed += !may_watch(pid);
	if (nr_closed)
		note("leaving out %zu processes that this user may not watch", nr_closed);
	target->all_cpus = false;
	target->all_processes = true;
	target_resolve(target, 0);
}

static void visit_process(pid_t pid, void (*visit)(void *, pid_t, pid_t), void *arg)
{
	DIR *threads = open_threads(pid);
	pid_t tid;

	while ((tid = next_number(threads)))
		visit(arg, pid, tid);
}

void target_visit_threads(const struct target *target,
			  void (*visit)(void *arg, pid_t pid, pid_t tid), void *arg)
{
	DIR *processes = target_is_cpus(target) ? opendir("/proc") : NULL;
	pid_t pid, visited = 0;

	while ((pid = next_number(processes))) {
		if (pid != getpid())
			visit_process(pid, visit, arg);
	}
	for (size_t i = 0; i < target->nr_sites && !target_is_cpus(target); i++) {
		const struct site *site = &target->sites[i];

		if (!site->whole_process || target->no_inherit) {
			visit(arg, site->tgid, site->pid);
		} else if (site->tgid != visited) {
			visited = site->tgid;
			visit_process(visited, visit, arg);
		}
	}
}

void target_configure(const struct target *target, struct perf_counter_hw_event *hw, bool leader)
{
	hw->inherit = !target_is_cpus(target) && !target->no_inherit;
	hw->disabled = leader;
	hw->enable_on_exec = leader && target_is_command(target);
	hw->thread_control = target_is_command(target) && uses_perf_counter();
	hw->await_cpu = awaits_cpus(target);
}

static void attach_or_die(int leader_fd, pid_t pid)
{
	if (ioctl(leader_fd, PERF_COUNTER_IOC_ATTACH, pid) && errno != ESRCH && errno != EACCES)
		die("cannot attach to the threads of process %d: %m", pid);
}

/* A process may have a child before it is reached, so /proc is read until it has no news. */
static void spread_to_all(int leader_fd)
{
	struct hash reached = {};
	bool has_news = true;

	for (int tries = 0; has_news && tries < ATTACH_TRIES; tries++) {
		DIR *processes = opendir("/proc");
		pid_t pid;

		has_news = false;
		while ((pid = next_number(processes))) {
			if (pid == getpid() || hash_find(&reached, pid, 0) || !may_watch(pid))
				continue;
			has_news = true;
			hash_insert(&reached, pid, 0, &reached);
			attach_or_die(leader_fd, pid);
		}
	}
	hash_free(&reached, NULL);
}

size_t target_spread(struct target *target, size_t index, int leader_fd)
{
	const struct site *site = &target->sites[index];

	if (!site->whole_process || target->no_inherit)
		return index + 1;
	if (target->all_processes) {
		spread_to_all(leader_fd);
		return target->nr_sites;
	}
	if (target->each_thread || ioctl(leader_fd, PERF_COUNTER_IOC_ATTACH, site->tgid)) {
		if (target->each_thread || errno == ENOTTY) {
			target->thread_by_thread = true;
			return index + 1;
		}
		if (errno != ESRCH)
			die("cannot attach to the threads of process %d: %m", site->tgid);
	}
	while (index < target->nr_sites && target->sites[index].tgid == site->tgid)
		index++;
	return index;
}

/* Nothing tells whether such a thread's parent had its counters yet. */
void target_opened(struct target *target)
{
	for (size_t i = 0; target->thread_by_thread && i < target->nr_sites; i++) {
		struct site site = target->sites[i];
		DIR *threads;

		if (!site.whole_process || (i && target->sites[i - 1].tgid == site.tgid))
			continue;
		threads = open_threads(site.tgid);
		while ((site.pid = next_thread(threads, &site.tgid)))
			target->missed_threads |= !bsearch(&site, target->sites, target->nr_sites,
							   sizeof(site), compare_sites);
	}
}

void target_check_counter(struct target *target, int leader_fd)
{
	struct perf_counter_status status;

	if (ioctl(leader_fd, PERF_COUNTER_IOC_STATUS, &status))
		return;
	target->revoked |= !!(status.flags & PERF_COUNTER_STATUS_REVOKED);
	target->missed_threads |= !!(status.flags & PERF_COUNTER_STATUS_MISSED);
}

const struct site *target_find_cpu(const struct target *target, int cpu)
{
	const struct site site = { .pid = -1, .cpu = cpu, .tgid = -1 };

	return bsearch(&site, target->sites, target->nr_sites, sizeof(site), compare_sites);
}

static int late_cpu(const struct target *target)
{
	int cpu;

	while (target->watches_hotplug && (cpu = hotplug_next(target->hotplug)) >= 0)
		if (!target->cpus || target_find_cpu(target, cpu))
			return cpu;
	return -1;
}

bool target_is_whole(const struct target *target)
{
	int cpu = late_cpu(target);

	if (target->revoked)
		note("%s", perf_counter_strerror(-EOWNERDEAD));
	if (target->missed_threads)
		note("threads that were born during the attach may have gone uncounted; try again");
	if (cpu >= 0)
		note("CPU %d came online meanwhile, and went uncounted; measure again", cpu);
	return !target->revoked && !target->missed_threads && cpu < 0;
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
	if (target->watches_hotplug)
		close(target->hotplug);
	target->watches_hotplug = false;
	target->thread_by_thread = false;
	target->missed_threads = false;
	target->revoked = false;
}

void note_if_narrowed(const struct perf_counter_event *event)
{
	static bool said[2];
	bool native;

	if (!(event->flags & PERF_COUNTER_NARROWED))
		return;
	native = uses_perf_counter() && !(event->flags & PERF_COUNTER_VIA_PERF_EVENTS);
	if (!said[native])
		note("measuring user mode only; the rest needs root, or kernel.%s_paranoid=1",
		     native ? "perf_counter" : "perf_event");
	said[native] = true;
}
