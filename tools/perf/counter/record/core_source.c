// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "record/core_source.h"
#include "target/site.h"
#include "util/util.h"

/* Without -m, a ring starts from one of these sizes. */
#define RING_SIZE		(2 << 20)
#define RING_SIZE_FOR_STACKS	(4 << 20)

/* That of all threads is doubled while there are more CPUs than it serves. */
#define CPUS_FOR_RING_SIZE	4
#define MAX_DEFAULT_RING_SIZE	(256 << 20)

/* Those of CPUs are halved past so many of them, and again past four times as many. */
#define MAX_FULL_RINGS		16

static size_t count_online(const struct target *target)
{
	size_t nr = 0;

	for (size_t i = 0; i < target->nr_sites; i++)
		nr += !target->sites[i].offline;
	return nr;
}

static size_t lockable_bytes(void)
{
	struct rlimit limit;

	return geteuid() && !getrlimit(RLIMIT_MEMLOCK, &limit) ? limit.rlim_cur : SIZE_MAX;
}

static size_t size_for_threads(size_t size)
{
	size_t nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);

	for (; nr_cpus > CPUS_FOR_RING_SIZE && size < MAX_DEFAULT_RING_SIZE; nr_cpus /= 2)
		size *= 2;
	return size;
}

/* If even a quarter of the size is too much to lock for each, some CPUs will share a ring. */
static size_t size_for_cpus(size_t size, size_t nr_cpus)
{
	size_t least = size / 4;

	size >>= (nr_cpus > MAX_FULL_RINGS) + (nr_cpus > 4 * MAX_FULL_RINGS);
	while (size > least && nr_cpus * (size + getpagesize()) > lockable_bytes())
		size /= 2;
	return size;
}

static size_t default_pages(const struct sampling_options *options)
{
	size_t size = options->call_graph == CALL_GRAPH_DWARF ? RING_SIZE_FOR_STACKS : RING_SIZE;
	size_t page_size = getpagesize();

	size = target_is_cpus(&options->target) ?
	       size_for_cpus(size, count_online(&options->target)) : size_for_threads(size);
	while (size < 2 * options->stack_size)
		size *= 2;
	while (size > page_size && size + page_size > lockable_bytes())
		size /= 2;
	return size / page_size;
}

static void configure(struct perf_counter_event *event, const struct sampling_options *options,
		      size_t pages)
{
	struct perf_counter_hw_event *hw = &event->hw;

	if (counts_wall_time(event))
		hw->record_type |= PERF_COUNTER_RECORD_WAKER;
	/* The reader is woken when half of the ring is full, so the rest is free. */
	if (options->call_graph == CALL_GRAPH_DWARF)
		hw->stack_size = MIN(options->stack_size ?: PERF_COUNTER_MAX_STACK_SIZE,
				     pages * getpagesize() / 2);
	hw->stagger = 1;
	hw->nmi = options->nmi;
	hw->block = options->lossless;
	hw->wakeup_events = options->pause;
}

static void close_from(struct core_source *source, size_t first)
{
	while (source->nr > first)
		close(source->counters[--source->nr].fd);
}

/* Opens every event, or none. */
static bool open_site(struct core_source *source, const struct target *target, size_t index,
		      struct perf_counter_error *error)
{
	int leader = -1;

	for (size_t i = 0; i < source->events.nr; i++) {
		struct perf_counter_event *event = &source->events.list[i];
		struct site site = site_of_event(target, target->sites[index], event_index(event));
		int fd = site_open_event(&site, event, leads_group(event) ? -1 : leader, error);

		if (fd < 0) {
			close_from(source, source->nr - i);
			return false;
		}
		if (leads_group(event))
			leader = fd;
		source->counters[source->nr++] = (struct core_counter){
			.event = event, .fd = fd, .site = site,
		};
	}
	return true;
}

/* Extends the groups that were opened last. Return: the next site that needs its own. */
static size_t spread(const struct core_source *source, struct target *target, size_t site)
{
	size_t next = site + 1;

	for (size_t i = source->nr - source->events.nr; i < source->nr; i++) {
		if (leads_group(source->counters[i].event))
			next = target_spread(target, site, source->counters[i].fd);
	}
	return next;
}

static bool open_sites(struct core_source *source, struct target *target,
		       struct perf_counter_error *error)
{
	source->counters = xreallocarray(source->counters, target->nr_sites * source->events.nr,
					 sizeof(*source->counters));
	for (size_t site = 0; site < target->nr_sites;) {
		if (open_site(source, target, site, error)) {
			site = spread(source, target, site);
		} else if (error->code == ESRCH) {
			site++;
		} else {
			close_from(source, 0);
			break;
		}
	}
	return source->nr;
}

/* Return: the size that it got, in pages. */
static size_t map_first_ring(struct core_source *source, size_t pages, bool may_shrink)
{
	struct perf_counter_error error;

	/* The user's other programs may hold a part of the allowance. */
	while (!core_rings_add(&source->rings, source->counters[0].fd, pages, &error)) {
		if (error.code != EPERM || !may_shrink || pages == 1)
			die("%s", error.message);
		pages /= 2;
	}
	return pages;
}

/* A CPU that is not online yet, or for which no more memory may be locked, joins another. */
static void map_rings(struct core_source *source, size_t pages, bool may_shrink)
{
	struct core_rings *rings = &source->rings;
	int owner = source->counters[0].fd;
	struct perf_counter_error error;
	size_t nr_joined = 0;

	pages = map_first_ring(source, pages, may_shrink);
	for (size_t i = 1; i < source->nr; i++) {
		const struct core_counter *counter = &source->counters[i];

		if (counter->site.cpu != counter[-1].site.cpu) {
			owner = counter->fd;
			if (!counter->site.offline && core_rings_add(rings, owner, pages, &error))
				continue;
			owner = rings->list[nr_joined++ % rings->nr].fd;
		}
		if (ioctl(counter->fd, PERF_COUNTER_IOC_SET_OUTPUT, owner))
			die("cannot make the counters share a ring: %m");
	}
}

bool core_source_open(struct core_source *source, struct sampling_options *options,
		      struct perf_counter_error *error)
{
	size_t pages = options->pages ?: default_pages(options);

	event_set_configure(&source->events, options);
	for (size_t i = 0; i < source->events.nr; i++)
		configure(&source->events.list[i], options, pages);
	if (!open_sites(source, &options->target, error))
		return false;
	map_rings(source, pages, !options->pages);
	return true;
}

void core_source_switch(const struct core_source *source, bool on)
{
	for (size_t i = 0; i < source->nr; i++) {
		if (ioctl(source->counters[i].fd,
			  on ? PERF_COUNTER_IOC_ENABLE : PERF_COUNTER_IOC_DISABLE, 0))
			die("cannot control a counter: %m");
	}
}

void core_source_send_stacks(const struct core_source *source)
{
	for (size_t i = 0; i < source->nr; i++)
		if (counts_wall_time(source->counters[i].event) &&
		    ioctl(source->counters[i].fd, PERF_COUNTER_IOC_SEND_STACKS, 0))
			return;
}

bool core_source_flush(struct core_source *source)
{
	for (; source->flushed < source->nr; source->flushed++) {
		const struct core_counter *counter = &source->counters[source->flushed];

		if (!counts_wall_time(counter->event) ||
		    !ioctl(counter->fd, PERF_COUNTER_IOC_FLUSH, 0))
			continue;
		if (errno != EAGAIN)
			die("cannot get the samples of threads that wait: %m");
		return false;
	}
	source->flushed = 0;
	return true;
}

/* Return: how many samples @counter has lost since the last call. */
static uint64_t count_lost_samples(struct core_counter *counter, struct pipeline *pipeline)
{
	struct perf_counter_status status;
	uint64_t lost;

	if (ioctl(counter->fd, PERF_COUNTER_IOC_STATUS, &status))
		die("cannot ask a counter what it has lost: %m");
	lost = status.lost - counter->lost;
	pipeline_lose_samples(pipeline, event_index(counter->event), lost,
			      status.lost_weight - counter->lost_weight);
	counter->lost = status.lost;
	counter->lost_weight = status.lost_weight;
	return lost;
}

void core_source_count_losses(struct core_source *source, struct pipeline *pipeline)
{
	uint64_t lost_other = core_rings_lost_other(&source->rings);

	pipeline_lose_records(pipeline, lost_other - source->lost_other);
	source->lost_other = lost_other;

	if (core_rings_lost(&source->rings) == source->lost)
		return;
	for (size_t i = 0; i < source->nr; i++)
		source->lost += count_lost_samples(&source->counters[i], pipeline);
}

void core_source_close(struct core_source *source, struct target *target)
{
	for (size_t i = 0; i < source->nr; i++) {
		if (leads_group(source->counters[i].event))
			target_check_counter(target, source->counters[i].fd);
	}
	core_rings_free(&source->rings);
	close_from(source, 0);
	free(source->counters);
}
