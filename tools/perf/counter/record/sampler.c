// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <perf_counter/ring.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "record/sampler.h"
#include "record/snapshot.h"
#include "util/util.h"

#define MAX_FREQUENCY	100000		/* of the kernel's clocks */

/* Unless -m says otherwise, rings are large while they are few. */
#define LARGE_RING	512
#define SMALL_RING	32
#define ALL_RINGS	4096

struct source {
	struct sampler *sampler;
	size_t event;
	int fd;
	struct perf_counter_ring *ring;
	uint64_t lost;			/* as last seen */
	uint64_t lost_other;		/* likewise */
	bool has_news;
};

/* As for perf: pages, or bytes with a unit, rounded up to a power of two. */
static size_t parse_pages(const char *text)
{
	static const char units[] = "BKMG";
	char *number = xstrdup(text), *last = number + MAX(strlen(number), 1) - 1;
	const char *unit = *last ? strchr(units, toupper(*last)) : NULL;
	uint64_t page_size = getpagesize(), bytes;
	size_t pages = 1;

	if (unit)
		*last = '\0';
	bytes = parse_number("-m", number, 1, INT_MAX);
	bytes *= unit ? 1ULL << 10 * (unit - units) : page_size;
	free(number);
	if (bytes > PERF_COUNTER_MAX_RING_SIZE)
		die("-m %s is more than the 1G that a ring can have", text);
	while (pages * page_size < bytes)
		pages *= 2;
	return pages;
}

void sampler_option(struct sampler *sampler, int option, const char *arg)
{
	char *earlier = sampler->names;

	switch (option) {
	case 'e':
		sampler->names = earlier ? xasprintf("%s,%s", earlier, arg) : xstrdup(arg);
		free(earlier);
		break;
	case 'c':
		sampler->period = parse_number("-c", arg, 1, LLONG_MAX);
		break;
	case 'F':
		sampler->frequency = parse_number("-F", arg, 1, MAX_FREQUENCY);
		break;
	case 'm':
		sampler->pages = parse_pages(arg);
		break;
	case 'i':
		sampler->target.no_inherit = true;
		break;
	case OPTION_NMI:
		sampler->nmi = true;
		break;
	case OPTION_LOSSLESS:
		sampler->lossless = true;
		break;
	default:
		target_option(&sampler->target, option, arg);
	}
}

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

static void configure(const struct sampler *sampler, struct perf_counter_event *event, bool first)
{
	struct perf_counter_hw_event *hw = &event->hw;

	if (!sampler->frequency)
		hw->irq_period = sampler->period ?: default_period(event);
	else if (event->flags & PERF_COUNTER_NANOSECONDS)
		hw->irq_period = NSEC_PER_SEC / sampler->frequency;
	else
		die("-F is for cpu-clock and task-clock; give %s a period with -c", event->name);

	hw->record_type = OUR_RECORD_TYPE;
	if (sampler->call_chains)
		hw->record_type |= PERF_COUNTER_RECORD_CALLCHAIN;
	hw->track = first;
	hw->nmi = sampler->nmi;
	hw->block = sampler->lossless;
	target_configure(&sampler->target, hw, !(event->flags & PERF_COUNTER_MEMBER));
}

static void close_sources(struct sampler *sampler, size_t keep)
{
	while (sampler->nr_sources > keep) {
		struct source *source = &sampler->sources[--sampler->nr_sources];

		perf_counter_ring_unmap(source->ring);
		close(source->fd);
	}
}

/* Opens all of @events, or none. */
static bool open_site(struct sampler *sampler, const struct site *site,
		      struct perf_counter_event *events, size_t nr,
		      struct perf_counter_error *error)
{
	int leader = -1;

	for (size_t i = 0; i < nr; i++) {
		bool is_member = events[i].flags & PERF_COUNTER_MEMBER;
		int fd = perf_counter_event_open(&events[i], site->pid, site->cpu,
						 is_member ? leader : -1, error);

		if (fd < 0) {
			close_sources(sampler, sampler->nr_sources - i);
			return false;
		}
		if (!is_member)
			leader = fd;
		sampler->sources[sampler->nr_sources++] = (struct source){
			.sampler = sampler, .event = i, .fd = fd,
		};
	}
	return true;
}

static bool open_events(struct sampler *sampler, const char *names,
			struct perf_counter_error *error)
{
	const struct target *target = &sampler->target;
	struct perf_counter_event *events;
	int nr = perf_counter_parse(names, &events, error);

	if (nr < 0)
		return false;
	for (int i = 0; i < nr; i++)
		configure(sampler, &events[i], !i);

	sampler->sources = xreallocarray(sampler->sources, target->nr_sites * nr,
					 sizeof(*sampler->sources));
	for (size_t i = 0; i < target->nr_sites; i++) {
		if (!open_site(sampler, &target->sites[i], events, nr, error) &&
		    error->code != ESRCH) {
			close_sources(sampler, 0);
			break;
		}
	}

	if (sampler->nr_sources) {
		events_init(&sampler->events, nr);
		for (int i = 0; i < nr; i++) {
			note_if_narrowed(&events[i]);
			translate_event(&sampler->events.list[i], &events[i]);
			hash_insert(&sampler->events.by_id, our_event_id(i), 0,
				    &sampler->events.list[i]);
		}
	}
	free(events);
	return sampler->nr_sources;
}

static void open_counters(struct sampler *sampler)
{
	const char *names = sampler->names ?: sampler->frequency ? "cpu-clock" : "cycles";
	struct perf_counter_error error;

	if (open_events(sampler, names, &error))
		return;
	if (!sampler->names && (error.code == ENODEV || error.code == ENOENT) &&
	    open_events(sampler, "cpu-clock", &error)) {
		note("this machine does not count cycles, so sampling cpu-clock");
		return;
	}
	die("%s", error.message);
}

static size_t default_pages(size_t nr_rings)
{
	size_t pages = LARGE_RING;
	struct rlimit limit;

	while (pages > SMALL_RING && nr_rings * pages > ALL_RINGS)
		pages /= 2;
	if (!geteuid() || getrlimit(RLIMIT_MEMLOCK, &limit))
		return pages;
	while (pages > 1 && nr_rings * (pages + 1) > limit.rlim_cur / getpagesize())
		pages /= 2;
	return pages;
}

static void map_rings(struct sampler *sampler)
{
	size_t pages = sampler->pages ?: default_pages(sampler->nr_sources);
	struct perf_counter_error error;

	sampler->fds = xcalloc(sampler->nr_sources + 1, sizeof(*sampler->fds));
	for (size_t i = 0; i < sampler->nr_sources; i++) {
		struct source *source = &sampler->sources[i];

		/* The user's other programs may hold a part of the allowance. */
		while (!(source->ring = perf_counter_ring_map(source->fd, pages, 0, &error))) {
			if (error.code != EPERM || sampler->pages || pages == 1)
				die("%s", error.message);
			pages /= 2;
		}
		sampler->fds[i] = (struct pollfd){ .fd = source->fd, .events = POLLIN };
	}
}

/* @command ends in NULL, and may be empty. Nothing runs or counts yet. */
void sampler_open(struct sampler *sampler, char **command)
{
	if (sampler->period && sampler->frequency)
		die("give -c or -F, not both");
	if (sampler->lossless && target_is_cpus(&sampler->target))
		die("--lossless makes threads wait, so it cannot go with -a or -C");

	workload_prepare(&sampler->workload, command);
	target_resolve(&sampler->target, sampler->workload.pid);
	open_counters(sampler);
	map_rings(sampler);
}

static void control_all(struct sampler *sampler, unsigned long request)
{
	for (size_t i = 0; i < sampler->nr_sources; i++) {
		if (ioctl(sampler->sources[i].fd, request, 0))
			die("cannot control a counter: %m");
	}
}

static void snapshot_target(struct sampler *sampler)
{
	const struct target *target = &sampler->target;

	if (target_is_cpus(target)) {
		snapshot_all(&sampler->translator);
		return;
	}
	for (size_t i = 0; i < target->nr_sites; i++) {
		if (!i || target->sites[i].tgid != target->sites[i - 1].tgid)
			snapshot_process(&sampler->translator, target->sites[i].tgid);
	}
}

static bool samples_kernel(const struct events *events)
{
	for (size_t i = 0; i < events->nr; i++) {
		if (!events->list[i].attr.exclude_kernel)
			return true;
	}
	return false;
}

/* Starts the counters and the command. @deliver gets the records of perf.data. */
void sampler_start(struct sampler *sampler, record_fn *deliver, void *arg)
{
	sampler->translator = (struct translator){
		.events = &sampler->events, .deliver = deliver, .arg = arg,
	};
	if (samples_kernel(&sampler->events) &&
	    !translate_kernel(&sampler->translator, "/proc/kallsyms"))
		note("kernel functions will have no names: /proc/kallsyms hides their addresses");

	if (!target_is_command(&sampler->target)) {
		control_all(sampler, PERF_COUNTER_IOC_ENABLE);
		snapshot_target(sampler);
	}
	workload_start(&sampler->workload);
}

static int on_record(const struct perf_counter_event_header *record, void *arg)
{
	struct source *source = arg;

	source->has_news = true;
	source->sampler->throttled |= record->type == PERF_COUNTER_EVENT_THROTTLE;
	translate_record(&source->sampler->translator, source->event, record);
	return 0;
}

static void drain(struct sampler *sampler, struct source *source)
{
	uint64_t lost, lost_other;

	source->has_news = false;
	if (perf_counter_ring_drain(source->ring, on_record, source))
		die("a ring holds something that the kernel did not write");

	lost = perf_counter_ring_lost(source->ring) - source->lost;
	lost_other = perf_counter_ring_lost_other(source->ring) - source->lost_other;
	translate_losses(&sampler->translator, source->event, lost, lost_other);
	source->lost += lost;
	source->lost_other += lost_other;
	sampler->lost += lost;
	sampler->lost_other += lost_other;
}

static void drain_all(struct sampler *sampler)
{
	bool has_news = false;

	for (size_t i = 0; i < sampler->nr_sources; i++) {
		struct source *source = &sampler->sources[i];
		struct pollfd *fd = &sampler->fds[i];

		drain(sampler, source);
		has_news |= source->has_news;
		if (sampler->lossless && fd->revents & POLLIN)
			ioctl(source->fd, PERF_COUNTER_IOC_RESTART, 0);
		if (fd->revents & POLLHUP)
			fd->fd = -1;
		fd->revents = 0;
	}
	if (has_news)
		translate_end_round(&sampler->translator);
}

/*
 * Waits for a ring to fill, or for @also if that is not NULL, and passes on what
 * has come. Return: false once the measurement is over.
 */
bool sampler_round(struct sampler *sampler, int timeout_ms, struct pollfd *also)
{
	struct pollfd *last = &sampler->fds[sampler->nr_sources];
	bool goes_on;

	*last = also ? *also : (struct pollfd){ .fd = -1 };
	last->revents = 0;
	goes_on = workload_wait(&sampler->workload, &sampler->target, sampler->fds,
				sampler->nr_sources + 1, timeout_ms);
	if (also)
		*also = *last;
	drain_all(sampler);
	return goes_on;
}

/* Passes on the last records and closes the counters. The command is left running. */
void sampler_stop(struct sampler *sampler)
{
	control_all(sampler, PERF_COUNTER_IOC_DISABLE);
	drain_all(sampler);
	close_sources(sampler, 0);
}

/* Return: the exit status of the command, or 0 if there was none. */
int sampler_finish(struct sampler *sampler)
{
	translator_free(&sampler->translator);
	events_free(&sampler->events);
	target_free(&sampler->target);
	free(sampler->sources);
	free(sampler->fds);
	free(sampler->names);
	return workload_finish(&sampler->workload);
}
