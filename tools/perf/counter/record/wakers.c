// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "record/wakers.h"
#include "util/util.h"

/* No record tells when a thread outside the recording gets another name. */
#define NAME_LIFE_NS	NSEC_PER_SEC

struct known_waker {
	uint32_t pid;
	char *name;		/* from /proc */
	uint64_t name_expires;
};

/* It lies where a raw sample has the length of its chain. */
struct waker_ids {
	uint32_t pid, tid;
};

static bool is_thread(uint32_t tid)
{
	return tid != WAKER_NONE && tid != WAKER_INTERRUPT && tid != WAKER_UNKNOWN;
}

static bool is_recorded(const struct wakers *wakers, uint32_t tid)
{
	return hash_find(&wakers->tasks->threads, tid, 0);
}

static void remember(struct wakers *wakers, struct waker_ids ids, uint64_t time)
{
	struct known_waker *known = hash_find(&wakers->by_tid, ids.tid, 0);
	char *name;

	if (!known) {
		known = xcalloc(1, sizeof(*known));
		hash_insert(&wakers->by_tid, ids.tid, 0, known);
	}
	if (known->pid != ids.pid) {
		free(known->name);
		*known = (struct known_waker){ .pid = ids.pid };
	}
	if (time < known->name_expires || is_recorded(wakers, ids.tid))
		return;
	known->name_expires = time + NAME_LIFE_NS;
	name = read_line("/proc/%u/task/%u/comm", ids.pid, ids.tid);
	if (name) {
		free(known->name);
		known->name = name;
	}
}

const struct raw_sample *wakers_take(struct wakers *wakers,
				     const struct perf_counter_event_header *record)
{
	const struct waker_ids *ids = (const void *)record + offsetof(struct raw_sample, nr);
	struct raw_sample *sample = raw_sample_without_word(&wakers->sample, record);

	sample->waker_tid = ids->tid;
	if (is_thread(ids->tid))
		remember(wakers, *ids, sample->time);
	return sample;
}

struct waker wakers_find(struct wakers *wakers, uint32_t tid)
{
	const struct known_waker *known = hash_find(&wakers->by_tid, tid, 0);

	if (!known)
		return (struct waker){ .pid = tid };
	return (struct waker){
		known->pid,
		is_recorded(wakers, tid) ? tasks_name(wakers->tasks, known->pid, tid, false)->comm :
					   known->name,
	};
}
