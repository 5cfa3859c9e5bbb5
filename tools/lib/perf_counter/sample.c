// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* The fields of a sample. */
#include "internal.h"

#define WORD_FIELDS	(PERF_COUNTER_RECORD_IP | PERF_COUNTER_RECORD_TID |	\
			 PERF_COUNTER_RECORD_TIME | PERF_COUNTER_RECORD_CPU |	\
			 PERF_COUNTER_RECORD_PERIOD | PERF_COUNTER_RECORD_ADDR |	\
			 PERF_COUNTER_RECORD_ID | PERF_COUNTER_RECORD_WAKER |	\
			 PERF_COUNTER_RECORD_CGROUP)
#define ARRAY_FIELDS	(PERF_COUNTER_RECORD_GROUP | PERF_COUNTER_RECORD_CALLCHAIN)

union word {
	__u64	whole;
	__u32	half[2];
};

/* A length and that many words. False if they pass @end. */
static bool take_array(const union word **at, const union word *end, __u32 *nr,
		       const __u64 **items)
{
	if (*at == end || (*at)->whole >= (__u64)(end - *at))
		return false;
	*nr = (*at)->whole;
	*items = (const __u64 *)(*at + 1);
	*at += 1 + *nr;
	return true;
}

int perf_counter_sample_decode(const struct perf_counter_event_header *record, __u64 record_type,
			       struct perf_counter_sample *sample)
{
	const union word *at = (const union word *)(record + 1), *end;

	if (record_type & ~(__u64)(WORD_FIELDS | ARRAY_FIELDS | PERF_COUNTER_RECORD_USER_STACK))
		return -EINVAL;
	if (record->type != PERF_COUNTER_EVENT_SAMPLE)
		return -ENOMSG;
	if (record->size % 8 || record->size / 8 <= __builtin_popcount(record_type & WORD_FIELDS))
		return -EBADMSG;
	end = (const union word *)record + record->size / 8;

	*sample = (struct perf_counter_sample){ .flags = record->flags };
	if (record_type & PERF_COUNTER_RECORD_ID)
		sample->id = at++->whole;
	if (record_type & PERF_COUNTER_RECORD_IP)
		sample->ip = at++->whole;
	if (record_type & PERF_COUNTER_RECORD_TID) {
		sample->pid = at->half[0];
		sample->tid = at++->half[1];
	}
	if (record_type & PERF_COUNTER_RECORD_TIME)
		sample->time = at++->whole;
	if (record_type & PERF_COUNTER_RECORD_CPU)
		sample->cpu = at++->half[0];
	if (record_type & PERF_COUNTER_RECORD_PERIOD)
		sample->period = at++->whole;
	if (record_type & PERF_COUNTER_RECORD_ADDR)
		sample->addr = at++->whole;
	if (record_type & PERF_COUNTER_RECORD_WAKER) {
		sample->waker_pid = at->half[0];
		sample->waker_tid = at++->half[1];
	}
	if (record_type & PERF_COUNTER_RECORD_CGROUP)
		sample->cgroup = at++->whole;
	if (record_type & PERF_COUNTER_RECORD_GROUP &&
	    !take_array(&at, end, &sample->nr_counts, &sample->counts))
		return -EBADMSG;
	if (record_type & PERF_COUNTER_RECORD_CALLCHAIN &&
	    !take_array(&at, end, &sample->nr_frames, &sample->frames))
		return -EBADMSG;
	return at == end ? 0 : -EBADMSG;
}
