// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Marks. Each thread has its own counters and its own records. A begin reads last
 * and an end reads first, which leaves between the two a cost that does not depend
 * on the name, and that empty regions then show.
 *
 * A thread's counters take in the threads that it starts. While one of those has the
 * same region open, it is "covered" and adds nothing itself. The elder's begin and
 * end read its counters, to stop and to resume its own counting.
 */
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/param.h>

#include "mark/elders.h"
#include "mark/emulator.h"
#include "mark/family.h"
#include "mark/source.h"

#define EMPTY_REGIONS	8

struct reading {
	int				result;
	struct perf_counter_values	values;
};

/* A region is STARTING until its own thread, which then holds no lock, has read @begun. */
enum stage { CLOSED, STARTING, COUNTING, COVERED };

/* A name, as one thread uses it. */
struct named {
	const char		*name;
	struct mark_record	*record;
	enum stage		stage;
	struct elders		elders;
	bool			began_covered;	/* by one of those */
	struct reading		begun[];	/* one for each group */
};

struct marker {
	struct relative	relative;	/* first, so that the family leads to the markers */
	void		*names;		/* a tree of struct named */
	struct named	*empty;		/* stands for every name while the cost is learnt */
	unsigned int	nr_open;
	unsigned int	resumptions;	/* by other threads */
	bool		failed;
	struct reading	*ended;		/* one for each group */
	struct source	sources[];
};

static struct watcher watcher;
static pthread_key_t marker_key;
static bool unwatched, is_emulated;

/* Guards the table's descriptor, the family, and all markers' names and records. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* With NULL, return the first. */
static struct marker *next_marker(const struct marker *marker)
{
	return (struct marker *)(marker ? marker->relative.next : libpc_family());
}

static void lock(void)
{
	pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
	pthread_mutex_unlock(&mutex);
}

static void free_marker(void *arg)
{
	struct marker *marker = arg;

	if (!marker)
		return;
	lock();
	libpc_family_leave(&marker->relative);
	unlock();
	for (size_t i = 0; i < watcher.nr_groups; i++)
		libpc_source_close(&marker->sources[i], marker->relative.tid);
	tdestroy(marker->names, free);
	free(marker->ended);
	free(marker);
}

/* The counters and records that a child is born with are its parent's. */
static void forget_marker(void)
{
	libpc_family_note_fork();
	libpc_elders_forget();
	unlock();
	free_marker(pthread_getspecific(marker_key));
	pthread_setspecific(marker_key, NULL);
}

static void find_watcher(void)
{
	if (libpc_watcher_find(&watcher)) {
		if (!pthread_key_create(&marker_key, free_marker) &&
		    !pthread_atfork(lock, unlock, forget_marker))
			return;
		libpc_watcher_no_memory(&watcher);
	} else if (libpc_emulator_counts()) {
		__atomic_store_n(&is_emulated, true, __ATOMIC_RELAXED);
		perf_counter_mark_begin(MARK_EMPTY_REGION);
		perf_counter_mark_end(MARK_EMPTY_REGION);
		return;
	}
	__atomic_store_n(&unwatched, true, __ATOMIC_RELAXED);
}

static void open_sources(struct marker *marker)
{
	for (size_t i = 0; !marker->failed && i < watcher.nr_groups; i++) {
		libpc_source_close(&marker->sources[i], marker->relative.tid);
		marker->failed = !libpc_source_open(&marker->sources[i], &watcher,
						    &watcher.groups[i]);
	}
}

static bool has_sources(const struct marker *marker)
{
	for (size_t i = 0; i < watcher.nr_groups; i++)
		if (!libpc_source_is_open(&marker->sources[i], marker->relative.tid))
			return false;
	return true;
}

static void tell_of_lost_sources(void)
{
	struct perf_counter_error error;

	libpc_fail(&error, EBADF,
		   "the program closed their counters within one; close descriptors outside regions");
	libpc_watcher_fail(&watcher, &error);
}

static void take_readings(const struct marker *marker, struct reading *readings)
{
	fence();
	for (size_t i = 0; i < watcher.nr_groups; i++)
		readings[i].result = libpc_read_leaders(marker->sources[i].leaders,
							watcher.groups[i].nr, &readings[i].values);
	fence();
}

static struct named *new_named(const char *name)
{
	size_t head = sizeof(struct named) + watcher.nr_groups * sizeof(struct reading);
	struct named *named = malloc(head + strlen(name) + 1);

	if (!named)
		return NULL;
	/* This takes the page faults that the first begin would. */
	memset(named, -1, head);
	*named = (struct named){ .name = strcpy((char *)named + head, name) };
	return named;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct named *)a)->name, ((const struct named *)b)->name);
}

static struct named *find_named(const struct marker *marker, const char *name)
{
	struct named key = { .name = name }, **found = tfind(&key, &marker->names, compare_names);

	return found ? *found : NULL;
}

static struct mark_owner owner_of(const struct marker *marker)
{
	struct mark_owner owner = { marker->relative.tid, MARK_REACHES_LATER };

	if (marker->relative.counts_all)
		owner.reach = marker->sources->own ? MARK_REACHES_CHILDREN : MARK_REACHES_ALL;
	return owner;
}

/* Return NULL if it has no record. */
static struct named *look_up(struct marker *marker, const char *name)
{
	struct named *named = marker->empty ?: find_named(marker, name);

	if (named)
		return named->record ? named : NULL;
	named = new_named(name);
	if (!named || !tsearch(named, &marker->names, compare_names)) {
		libpc_watcher_no_memory(&watcher);
		free(named);
		return NULL;
	}
	named->record = libpc_watcher_add_record(&watcher, name, owner_of(marker));
	return named->record ? named : NULL;
}

static void add_group(struct mark_tally *tallies, unsigned int nr, const struct source *source,
		      const struct reading *begun, struct reading *ended)
{
	struct perf_counter_values *change = &ended->values;
	int result = begun->result ?: ended->result;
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

/* This overwrites @ended. */
static void add_up(const struct marker *marker, struct named *named, struct reading *ended)
{
	struct mark_tally *tallies = named->record->tallies;

	for (size_t i = 0; i < watcher.nr_groups; tallies += watcher.groups[i++].nr)
		add_group(tallies, watcher.groups[i].nr, &marker->sources[i], &named->begun[i],
			  &ended[i]);
}

/* Return the region of this name if @other has it open, and @elder's counters take it in. */
static struct named *open_below(const struct marker *elder, const struct marker *other,
				const char *name)
{
	struct named *named;

	if (!other->nr_open || !libpc_family_counts(&elder->relative, &other->relative))
		return NULL;
	named = find_named(other, name);
	return named && named->stage != CLOSED ? named : NULL;
}

static bool is_covered(const struct marker *marker, const char *name)
{
	for (struct marker *elder = NULL; (elder = next_marker(elder));) {
		const struct named *named;

		if (!elder->nr_open || !libpc_family_counts(&elder->relative, &marker->relative))
			continue;
		named = find_named(elder, name);
		if (named && named->stage != CLOSED)
			return true;
	}
	return false;
}

static void cover_descendants(struct marker *marker, const char *name)
{
	for (struct marker *other = NULL; (other = next_marker(other));) {
		struct named *named = open_below(marker, other, name);

		if (!named ||
		    __atomic_exchange_n(&named->stage, COVERED, __ATOMIC_ACQ_REL) != COUNTING ||
		    !has_sources(other))
			continue;
		take_readings(other, marker->ended);
		add_up(other, named, marker->ended);
	}
}

static void resume_descendants(const struct marker *marker, const char *name)
{
	for (struct marker *other = NULL; (other = next_marker(other));) {
		struct named *named = open_below(marker, other, name);

		if (!named || is_covered(other, name) || !has_sources(other))
			continue;
		take_readings(other, named->begun);
		named->stage = COUNTING;
		__atomic_fetch_add(&other->resumptions, 1, __ATOMIC_RELAXED);
	}
}

/* Return the region if its counters are to be read. */
static struct named *open_region(struct marker *marker, const char *name)
{
	struct named *named = look_up(marker, name);

	if (!named || named->record->depth++)
		return NULL;
	marker->nr_open++;
	named->stage = STARTING;
	if (marker->empty)
		return named;
	named->began_covered = libpc_elders_have_open(&named->elders, &watcher, name);
	if (is_covered(marker, name)) {
		named->stage = COVERED;
		return NULL;
	}
	cover_descendants(marker, name);
	return named;
}

static void begin(struct marker *marker, const char *name)
{
	enum stage starting = STARTING;
	struct named *named;

	lock();
	if (!has_sources(marker)) {
		if (marker->nr_open)
			tell_of_lost_sources();
		open_sources(marker);
	}
	named = marker->failed ? NULL : open_region(marker, name);
	unlock();
	if (!named)
		return;
	take_readings(marker, named->begun);
	__atomic_compare_exchange_n(&named->stage, &starting, COUNTING, false, __ATOMIC_RELEASE,
				    __ATOMIC_RELAXED);
}

/* Another process cannot read our counters, so it covers a whole call or none of it. */
static void close_region(struct marker *marker, struct named *named)
{
	bool was_counting = named->stage == COUNTING;

	named->record->calls++;
	named->stage = CLOSED;
	marker->nr_open--;
	if (!was_counting)
		return;
	if (marker->empty || !(named->began_covered ||
			       libpc_elders_have_open(&named->elders, &watcher, named->name)))
		add_up(marker, named, marker->ended);
	if (!marker->empty)
		resume_descendants(marker, named->name);
}

static void end(struct marker *marker, const char *name)
{
	unsigned int resumptions = __atomic_load_n(&marker->resumptions, __ATOMIC_RELAXED);
	struct named *named;

	if (!has_sources(marker)) {
		tell_of_lost_sources();
		return;
	}
	take_readings(marker, marker->ended);

	lock();
	/* A reading from before the region was resumed would make its count negative. */
	if (marker->resumptions != resumptions)
		take_readings(marker, marker->ended);
	named = look_up(marker, name);
	if (named && !named->record->depth)
		named->record->stray_ends = 1;
	else if (named && !--named->record->depth)
		close_region(marker, named);
	unlock();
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
	struct reading *ended = calloc(watcher.nr_groups, sizeof(*ended));

	if (!marker || !ended || pthread_setspecific(marker_key, marker)) {
		libpc_watcher_no_memory(&watcher);
		free(marker);
		free(ended);
		return NULL;
	}
	marker->ended = ended;
	marker->relative.tid = gettid();
	open_sources(marker);
	marker->failed = marker->failed || !learn_overhead(marker);
	if (marker->failed || !watcher.nr_groups)
		return marker;
	marker->relative.inherits = watcher.groups->events->hw.inherit;
	marker->relative.counts_all = marker->sources->counts_all;
	lock();
	libpc_family_join(&marker->relative);
	unlock();
	return marker;
}

static __attribute__((__noinline__)) void mark_if_watched(const char *name, int ends)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct marker *marker = NULL;
	int saved = errno;

	pthread_once(&once, find_watcher);
	if (!unwatched && !is_emulated)
		marker = pthread_getspecific(marker_key) ?: new_marker();
	if (marker && !marker->failed)
		(ends ? end : begin)(marker, name ?: "");
	errno = saved;
	if (is_emulated)
		libpc_emulator_mark(name, ends);
}

__attribute__((__noinline__)) void __perf_counter_mark(const char *name, int ends)
{
	if (__atomic_load_n(&unwatched, __ATOMIC_RELAXED))
		return;
	if (__atomic_load_n(&is_emulated, __ATOMIC_RELAXED))
		libpc_emulator_mark(name, ends);
	else
		mark_if_watched(name, ends);
}
