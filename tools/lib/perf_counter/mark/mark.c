// SPDX-License-Identifier: GPL-2.0
/*
 * Marks. Each thread has its own counters and its own records, so they take no
 * lock. A begin reads last and an end reads first, which leaves between the two
 * a cost that does not depend on the name, and that empty regions then show.
 */
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "group/call.h"
#include "internal.h"
#include "mark/watcher.h"

#define EMPTY_REGIONS	8

struct reading {
	int				result;
	struct perf_counter_values	values;
};

/* A name, as one thread uses it. */
struct named {
	const char		*name;
	struct mark_record	*record;
	struct reading		begun[];	/* one for each group */
};

/* One group, as one thread counts it. */
struct source {
	struct perf_counter_group	*own;		/* NULL if it is lent */
	int				leaders[MAX_PARTS];
	__u64				overhead[PERF_COUNTER_MAX_MEMBERS];
	struct reading			ended;
};

struct marker {
	void		*names;		/* a tree of struct named */
	struct named	*empty;		/* stands for every name while the cost is learnt */
	bool		failed;
	struct source	sources[];
};

static struct watcher watcher;
static pthread_key_t marker_key;
static bool unwatched;

static void free_marker(void *arg)
{
	struct marker *marker = arg;

	for (size_t i = 0; marker && i < watcher.nr_groups; i++)
		perf_counter_group_close(marker->sources[i].own);
	if (marker)
		tdestroy(marker->names, free);
	free(marker);
}

/* The counters and records that a child is born with are its parent's. */
static void forget_marker(void)
{
	free_marker(pthread_getspecific(marker_key));
	pthread_setspecific(marker_key, NULL);
}

static void find_watcher(void)
{
	if (libpc_watcher_find(&watcher)) {
		if (!pthread_key_create(&marker_key, free_marker) &&
		    !pthread_atfork(NULL, NULL, forget_marker))
			return;
		libpc_watcher_no_memory(&watcher);
	}
	__atomic_store_n(&unwatched, true, __ATOMIC_RELAXED);
}

static bool open_source(struct source *source, const struct watched_group *group)
{
	struct perf_counter_error error;

	memset(source->leaders, -1, sizeof(source->leaders));
	memcpy(source->leaders, group->lent, sizeof(group->lent));
	if (source->leaders[0] >= 0 && gettid() == watcher.borrower)
		return true;

	source->own = perf_counter_group_attach(group->events, group->nr, 0, -1, &error);
	if (!source->own) {
		libpc_watcher_fail(&watcher, &error);
		return false;
	}
	for (unsigned int part = 0; part < MAX_PARTS; part++) {
		int fd = perf_counter_group_part_fd(source->own, part);

		source->leaders[part] = fd;
		/* A first thread has started all the others. Only our kernel can add them now. */
		if (fd >= 0 && gettid() == getpid() && group->events->hw.inherit &&
		    ioctl(fd, PERF_COUNTER_IOC_ATTACH, getpid()) && errno != ENOTTY) {
			libpc_fail(&error, errno,
				   "cannot attach to the program's threads: %m; use fewer");
			libpc_watcher_fail(&watcher, &error);
		}
	}
	return true;
}

static void take_reading(const struct marker *marker, size_t group, struct reading *reading)
{
	const struct source *source = &marker->sources[group];

	reading->result = libpc_read_leaders(source->leaders, watcher.groups[group].nr,
					     &reading->values);
}

static struct named *new_named(const char *name)
{
	size_t head = sizeof(struct named) + watcher.nr_groups * sizeof(struct reading);
	struct named *named = malloc(head + strlen(name) + 1);

	if (!named)
		return NULL;
	/* This takes the page faults that the first begin would. */
	memset(named, -1, head);
	named->name = strcpy((char *)named + head, name);
	return named;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct named *)a)->name, ((const struct named *)b)->name);
}

static struct named *look_up(struct marker *marker, const char *name)
{
	struct named key = { .name = name ?: "" }, **found, *named;

	if (marker->empty)
		return marker->empty;
	found = tfind(&key, &marker->names, compare_names);
	if (found)
		return *found;

	named = new_named(key.name);
	if (!named || !tsearch(named, &marker->names, compare_names)) {
		libpc_watcher_no_memory(&watcher);
		free(named);
		return NULL;
	}
	named->record = libpc_watcher_add_record(&watcher, key.name);
	return named;
}

static void begin(struct marker *marker, const char *name)
{
	struct named *named = look_up(marker, name);

	if (!named || !named->record || named->record->depth++)
		return;
	fence();
	for (size_t i = 0; i < watcher.nr_groups; i++)
		take_reading(marker, i, &named->begun[i]);
	fence();
}

static void add_up(struct mark_tally *tallies, unsigned int nr, struct source *source,
		   const struct reading *begun)
{
	struct perf_counter_values *change = &source->ended.values;
	int result = begun->result ?: source->ended.result;
	struct perf_counter_error error;

	if (result && result != -ENOSPC) {
		libpc_fail(&error, -result, "%s", perf_counter_strerror(result));
		libpc_watcher_fail(&watcher, &error);
	}
	if (!result)
		perf_counter_values_subtract(change, &begun->values);
	for (unsigned int i = 0; i < nr; i++) {
		if (result) {
			tallies[i].error_state = 1;
			continue;
		}
		tallies[i].count += change->count[i] - MIN(change->count[i], source->overhead[i]);
		tallies[i].enabled += change->time_enabled;
		tallies[i].running += change->time_running;
	}
}

static void end(struct marker *marker, const char *name)
{
	struct mark_tally *tallies;
	struct named *named;

	fence();
	for (size_t i = 0; i < watcher.nr_groups; i++)
		take_reading(marker, i, &marker->sources[i].ended);
	fence();

	named = look_up(marker, name);
	if (!named || !named->record)
		return;
	if (!named->record->depth) {
		named->record->stray_ends = 1;
		return;
	}
	if (--named->record->depth)
		return;
	named->record->calls++;
	tallies = named->record->tallies;
	for (size_t i = 0; i < watcher.nr_groups; tallies += watcher.groups[i++].nr)
		add_up(tallies, watcher.groups[i].nr, &marker->sources[i], &named->begun[i]);
}

/* Keep in @least each event's lowest count in a few empty regions. */
static void mark_empty_regions(struct mark_record *record, __u64 *least)
{
	for (unsigned int round = 0; round < EMPTY_REGIONS; round++) {
		perf_counter_mark_begin("");
		perf_counter_mark_end("");
		for (size_t i = 0; i < watcher.nr_events; i++) {
			if (!round || record->tallies[i].count < least[i])
				least[i] = record->tallies[i].count;
			record->tallies[i].count = 0;
		}
	}
}

static bool learn_overhead(struct marker *marker)
{
	struct mark_record *record = calloc(1, sizeof(*record) +
					       watcher.nr_events * sizeof(*record->tallies));
	__u64 *least = calloc(watcher.nr_events, sizeof(*least)), *next = least;
	bool learnt;

	marker->empty = new_named("");
	learnt = record && least && marker->empty;
	if (learnt) {
		marker->empty->record = record;
		mark_empty_regions(record, least);
		for (size_t i = 0; i < watcher.nr_groups; next += watcher.groups[i++].nr)
			memcpy(marker->sources[i].overhead, next,
			       watcher.groups[i].nr * sizeof(*next));
	} else {
		libpc_watcher_no_memory(&watcher);
	}
	free(marker->empty);
	marker->empty = NULL;
	free(least);
	free(record);
	return learnt;
}

static struct marker *new_marker(void)
{
	struct marker *marker = calloc(1, sizeof(*marker) +
					  watcher.nr_groups * sizeof(*marker->sources));

	if (!marker || pthread_setspecific(marker_key, marker)) {
		libpc_watcher_no_memory(&watcher);
		free(marker);
		return NULL;
	}
	for (size_t i = 0; !marker->failed && i < watcher.nr_groups; i++)
		marker->failed = !open_source(&marker->sources[i], &watcher.groups[i]);
	marker->failed = marker->failed || !learn_overhead(marker);
	return marker;
}

static __attribute__((__noinline__)) void mark_if_watched(const char *name, int ends)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct marker *marker = NULL;
	int saved = errno;

	pthread_once(&once, find_watcher);
	if (!unwatched)
		marker = pthread_getspecific(marker_key) ?: new_marker();
	if (marker && !marker->failed)
		(ends ? end : begin)(marker, name);
	errno = saved;
}

__attribute__((__noinline__)) void __perf_counter_mark(const char *name, int ends)
{
	if (!__atomic_load_n(&unwatched, __ATOMIC_RELAXED))
		mark_if_watched(name, ends);
}
