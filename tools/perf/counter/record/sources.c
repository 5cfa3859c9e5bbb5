// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <perf_counter/backend.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "perf_data/translate.h"
#include "record/sources.h"
#include "util/util.h"

/* Without -m the ring has the first size, doubled while there are more CPUs than it serves. */
#define RING_SIZE		(2 << 20)
#define RING_SIZE_FOR_STACKS	(4 << 20)
#define CPUS_FOR_RING_SIZE	4
#define MAX_DEFAULT_RING_SIZE	(256 << 20)

/* Those of hardware events are prime, so as not to keep step with a loop. */
static uint64_t default_period(const struct perf_counter_event *event)
{
	uint64_t config = event->hw.config, type = config >> PERF_COUNTER_TYPE_SHIFT;

	if (event->flags & PERF_COUNTER_NANOSECONDS)
		return 1000000;
	if (type == PERF_COUNTER_TYPE_SOFTWARE || type == PERF_COUNTER_TYPE_TRACEPOINT)
		return 1;

	switch (config) {
	case PERF_COUNTER_HW_CACHE_REFERENCES:
	case PERF_COUNTER_HW_CACHE_MISSES:
	case PERF_COUNTER_HW_BRANCH_MISSES:
		return 10007;
	case PERF_COUNTER_HW_CPU_CYCLES:
	case PERF_COUNTER_HW_REF_CYCLES:
	case PERF_COUNTER_HW_INSTRUCTIONS:
		return 1000003;
	default:
		return 100003;
	}
}

static size_t default_pages(const struct sampling_options *options)
{
	size_t size = options->call_graph == CALL_GRAPH_DWARF ? RING_SIZE_FOR_STACKS : RING_SIZE;
	size_t nr_cpus = sysconf(_SC_NPROCESSORS_ONLN), page_size = getpagesize();
	struct rlimit limit;

	for (; nr_cpus > CPUS_FOR_RING_SIZE && size < MAX_DEFAULT_RING_SIZE; nr_cpus /= 2)
		size *= 2;
	while (size < 2 * options->stack_size)
		size *= 2;
	if (geteuid() && !getrlimit(RLIMIT_MEMLOCK, &limit)) {
		while (size > page_size && size + page_size > limit.rlim_cur)
			size /= 2;
	}
	return size / page_size;
}

static void configure(struct perf_counter_event *event, size_t index,
		      const struct sampling_options *options, size_t pages)
{
	struct perf_counter_hw_event *hw = &event->hw;

	hw->freq = options->frequency && !(event->flags & PERF_COUNTER_NANOSECONDS);
	if (!options->frequency)
		hw->irq_period = options->period ?: default_period(event);
	else
		hw->irq_period = hw->freq ? options->frequency : NSEC_PER_SEC / options->frequency;

	hw->id = our_event_id(index);
	hw->record_type = OUR_RECORD_TYPE;
	if (options->call_graph)
		hw->record_type |= PERF_COUNTER_RECORD_CALLCHAIN;
	if (options->call_graph == CALL_GRAPH_DWARF) {
		hw->record_type |= PERF_COUNTER_RECORD_USER_STACK;
		/* The reader is woken when half of the ring is full, so the rest is free. */
		hw->stack_size = MIN(options->stack_size ?: PERF_COUNTER_MAX_STACK_SIZE,
				     pages * getpagesize() / 2);
	}
	hw->track = !index;
	hw->build_id = !index;
	hw->stagger = 1;
	hw->nmi = options->nmi;
	hw->block = options->lossless;
	hw->wakeup_events = options->pause;
	target_configure(&options->target, hw, !(event->flags & PERF_COUNTER_MEMBER));
}

static void close_from(struct sources *sources, size_t first)
{
	while (sources->nr > first)
		close(sources->list[--sources->nr].fd);
}

static bool is_leader(const struct sources *sources, const struct source *source)
{
	return !(sources->events[source->event].flags & PERF_COUNTER_MEMBER);
}

/* Opens every event, or none. */
static bool open_site(struct sources *sources, const struct site *site,
		      struct perf_counter_error *error)
{
	int leader = -1;

	for (size_t i = 0; i < sources->nr_events; i++) {
		struct source source = { .event = i };

		if (is_leader(sources, &source))
			leader = -1;
		source.fd = perf_counter_event_open(&sources->events[i], site->pid, site->cpu,
						    leader, error);
		if (source.fd < 0) {
			close_from(sources, sources->nr - i);
			return false;
		}
		if (leader < 0)
			leader = source.fd;
		sources->list[sources->nr++] = source;
	}
	return true;
}

/* Extends the groups that were opened last. Return: the next site that needs its own. */
static size_t spread(const struct sources *sources, struct target *target, size_t site)
{
	size_t next = site + 1;

	for (size_t i = sources->nr - sources->nr_events; i < sources->nr; i++) {
		if (is_leader(sources, &sources->list[i]))
			next = target_spread(target, site, sources->list[i].fd);
	}
	return next;
}

static bool open_events(struct sources *sources, const char *names,
			struct sampling_options *options, size_t pages,
			struct perf_counter_error *error)
{
	struct target *target = &options->target;
	int nr = perf_counter_parse(names, &sources->events, error);

	if (nr < 0)
		return false;
	sources->nr_events = nr;
	for (int i = 0; i < nr; i++)
		configure(&sources->events[i], i, options, pages);

	sources->list = xreallocarray(sources->list, target->nr_sites * nr, sizeof(*sources->list));
	for (size_t site = 0; site < target->nr_sites;) {
		if (open_site(sources, &target->sites[site], error)) {
			site = spread(sources, target, site);
		} else if (error->code == ESRCH) {
			site++;
		} else {
			close_from(sources, 0);
			break;
		}
	}
	if (!sources->nr)
		free(sources->events);
	return sources->nr;
}

static bool is_stand_in(const char *name)
{
	struct perf_counter_event *event;
	bool modelled;

	if (perf_counter_parse(name, &event, NULL) < 0)
		return false;
	modelled = event->flags & PERF_COUNTER_MODELLED;
	free(event);
	return modelled;
}

static bool open_default_event(struct sources *sources, struct sampling_options *options,
			       size_t pages, struct perf_counter_error *error)
{
	const char *name;

	if (options->frequency)
		return open_events(sources, "cpu-clock", options, pages, error);
	name = is_stand_in("cycles") ? "instructions" : "cycles";
	if (open_events(sources, name, options, pages, error))
		return true;
	if ((error->code != ENODEV && error->code != ENOENT) ||
	    !open_events(sources, "cpu-clock", options, pages, error))
		return false;
	note("this machine does not count cycles, so sampling cpu-clock");
	return true;
}

static void map_ring(struct sources *sources, size_t pages, bool may_shrink)
{
	struct perf_counter_error error;
	int owner = sources->list[0].fd;

	/* The user's other programs may hold a part of the allowance. */
	while (!(sources->ring = perf_counter_ring_map(owner, pages, 0, &error))) {
		if (error.code != EPERM || !may_shrink || pages == 1)
			die("%s", error.message);
		pages /= 2;
	}
	for (size_t i = 1; i < sources->nr; i++) {
		if (ioctl(sources->list[i].fd, PERF_COUNTER_IOC_SET_OUTPUT, owner))
			die("cannot make the counters share a ring: %m");
	}
}

static __noreturn void refuse(const struct perf_counter_error *error)
{
	if (error->code == ENOSYS)
		die("this kernel has no perf_counter; %s",
		    "use 'perf record', or put 'perf-counter-vm --' before the command");
	if (error->code == EINVAL && perf_counter_abi_version() < 3)
		die("this kernel's perf_counter is too old; use the tool of its own release");
	die("%s", error->message);
}

void sources_open(struct sources *sources, struct sampling_options *options)
{
	size_t pages = options->pages ?: default_pages(options);
	struct perf_counter_error error;

	*sources = (struct sources){};
	if (options->events ? !open_events(sources, options->events, options, pages, &error) :
			      !open_default_event(sources, options, pages, &error))
		refuse(&error);
	target_opened(&options->target);
	map_ring(sources, pages, !options->pages);

	for (size_t i = 0; i < sources->nr_events; i++) {
		note_if_narrowed(&sources->events[i]);
		if (sources->events[i].flags & PERF_COUNTER_MODELLED)
			note("the emulator has only a stand-in for %s; instructions is exact",
			     sources->events[i].name);
	}
}

void sources_control(const struct sources *sources, unsigned long request)
{
	for (size_t i = 0; i < sources->nr; i++) {
		if (ioctl(sources->list[i].fd, request, 0))
			die("cannot control a counter: %m");
	}
}

uint64_t source_new_losses(struct source *source, uint64_t *weight)
{
	struct perf_counter_status status;
	uint64_t before = source->lost;

	if (ioctl(source->fd, PERF_COUNTER_IOC_STATUS, &status))
		die("cannot ask a counter what it has lost: %m");
	*weight = status.lost_weight - source->lost_weight;
	source->lost = status.lost;
	source->lost_weight = status.lost_weight;
	return status.lost - before;
}

void sources_close(struct sources *sources, struct target *target)
{
	for (size_t i = 0; i < sources->nr; i++) {
		if (is_leader(sources, &sources->list[i]))
			target_check_counter(target, sources->list[i].fd);
	}
	perf_counter_ring_unmap(sources->ring);
	close_from(sources, 0);
	free(sources->list);
	free(sources->events);
	*sources = (struct sources){};
}
