/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the kernel's events and records into those of perf.data. */
#ifndef PERF_DATA_TRANSLATE_H
#define PERF_DATA_TRANSLATE_H

#include <perf_counter/event.h>

#include "perf_data/events.h"
#include "perf_data/user_chain.h"

/* These give a sample the layout of struct our_sample, so that it need only be copied. */
#define OUR_RECORD_TYPE	(PERF_COUNTER_RECORD_ID | PERF_COUNTER_RECORD_IP |	\
			 PERF_COUNTER_RECORD_TID | PERF_COUNTER_RECORD_TIME |	\
			 PERF_COUNTER_RECORD_CPU | PERF_COUNTER_RECORD_PERIOD)

/* As the kernel writes it. It ends after @period unless a call chain was asked for. */
struct raw_sample {
	struct perf_counter_event_header header;
	uint32_t id;
	uint32_t cgroup;	/* the kernel writes 0: see record/cgroups.h */
	uint64_t ip;
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu;
	uint32_t waker_tid;	/* the kernel writes 0: see record/wakers.h */
	uint64_t period;
	uint64_t nr;
	uint64_t chain[];
};

static inline size_t raw_chain_length(const struct raw_sample *sample)
{
	return sample->header.size >= sizeof(*sample) ? sample->nr : 0;
}

/* These all have their time where a struct perf_counter_task_event does. */
static inline bool changes_process(const struct perf_counter_event_header *record)
{
	return record->type == PERF_COUNTER_EVENT_COMM || record->type == PERF_COUNTER_EVENT_MMAP ||
	       record->type == PERF_COUNTER_EVENT_FORK || record->type == PERF_COUNTER_EVENT_EXIT;
}

/* Return: a copy of @record in @buffer, less the word that follows its period. */
static inline struct raw_sample *
raw_sample_without_word(struct buffer *buffer, const struct perf_counter_event_header *record)
{
	const size_t before = offsetof(struct raw_sample, nr), word = sizeof(uint64_t);
	const size_t size = record->size - word;
	struct raw_sample *sample;

	buffer->size = 0;
	sample = buffer_grow(buffer, size);
	memcpy(sample, record, before);
	if (size > before)
		memcpy(&sample->nr, (const void *)record + before + word, size - before);
	sample->header.size = size;
	return sample;
}

static inline bool counts_wall_time(const struct perf_counter_event *event)
{
	return event->hw.config ==
	       PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_SOFTWARE, PERF_COUNTER_SW_WALL_CLOCK);
}

/* perf_events has no wall clock, and the nearest is that of a thread's CPU time. */
static inline struct perf_counter_event as_perf_knows_it(struct perf_counter_event event)
{
	if (counts_wall_time(&event))
		event.hw.config = PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_SOFTWARE,
						      PERF_COUNTER_SW_TASK_CLOCK);
	return event;
}

/* Return: the flag for @state in the header of a raw sample. */
uint16_t flag_of_state(enum thread_state state);

/* Where records go. Each is put together in place, since a copy costs as much again. */
struct record_sink {
	struct buffer *records;
	void (*flush)(void *arg);	/* empties @records, which are whole */
	void *arg;
};

/* Zero it and set @sink. */
struct translator {
	struct record_sink sink;
	size_t start;			/* of the record in hand, in the sink's buffer */
	bool round_has_records;
};

/* The events must have been opened, the nth with our_event_id(n) for its id. */
void translate_events(struct events *to, const struct perf_counter_event *from, size_t nr);

/* @user, unless it is NULL, continues the sample's chain. */
void translate_sample(struct translator *translator, const struct raw_sample *from,
		      const struct user_chain *user);

/* Whether the kernel stopped its walk because the chain could hold no more. */
bool chain_is_full(const struct raw_sample *sample);

/* Makes @sample one of perf.data, where it lies. */
static inline void translate_in_place(struct raw_sample *sample, bool is_pending)
{
	uint16_t misc = sample->header.flags & PERF_COUNTER_FLAG_KERNEL ? PERF_RECORD_MISC_KERNEL :
									  PERF_RECORD_MISC_USER;

	if (is_pending)
		misc |= SAMPLE_CHAIN_CUT | SAMPLE_CHAIN_PENDING;
	else if (raw_chain_length(sample) > PERF_COUNTER_MAX_FRAMES && chain_is_full(sample))
		misc |= SAMPLE_CHAIN_CUT;
	sample->header.type = PERF_RECORD_SAMPLE;
	sample->header.flags = misc;
}

/* The same for a record that is to be a RECORD_SPOOLED. */
static inline void spool_in_place(struct perf_counter_event_header *record)
{
	record->flags |= record->type << SPOOLED_TYPE_SHIFT;
	record->type = RECORD_SPOOLED;
}

/* For @size bytes of records that have been made so. */
void translate_as_is(struct translator *translator, const void *records, size_t size);
void translate_spooled(struct translator *translator, const struct perf_counter_event_header *from);

/* Return: the kernel's record that a RECORD_SPOOLED was, in @buffer. */
const struct perf_counter_event_header *unspool(struct buffer *buffer,
						const struct perf_event_header *record);

/* Return: @record, if it is a well-formed sample with SAMPLE_CHAIN_PENDING; or NULL. */
const struct raw_sample *as_pending(const struct perf_event_header *record);

/* Return: how many words of such a sample's chain are the kernel's part. */
static inline size_t kernel_part_length(const struct raw_sample *pending)
{
	size_t nr = pending->nr;

	return nr >= 2 && pending->chain[nr - 2] == PERF_CONTEXT_USER ? nr - 2 : nr;
}

/* Makes @to a copy of it, in which that part goes on with @user. */
void complete_sample(struct buffer *to, const struct raw_sample *pending,
		     const struct user_chain *user);

/* Call it next if @from is of a wall clock. @waker_name may be NULL. */
void translate_wall_fields(struct translator *translator, const struct raw_sample *from,
			   uint32_t waker_pid, const char *waker_name);

/* Call it last if the sample has a cgroup. */
void translate_cgroup_field(struct translator *translator, uint64_t id);

/* These return what they made, which is valid until the next call. */
const struct perf_event_header *translate_comm(struct translator *translator,
					       const struct perf_counter_comm_event *from);
const struct perf_event_header *translate_mmap(struct translator *translator,
					       const struct perf_counter_mmap_event *from,
					       const struct build_id *id);
const struct perf_event_header *translate_task(struct translator *translator,
					       const struct perf_counter_task_event *from);

void translate_cgroup(struct translator *translator, uint64_t id, const char *path, uint64_t time);
void translate_throttle(struct translator *translator,
			const struct perf_counter_throttle_event *from);
void translate_kernel_mapping(struct translator *translator, const char *name, uint64_t start,
			      uint64_t end, uint64_t offset, const struct build_id *id);
void translate_kernel_function(struct translator *translator, uint64_t start, uint64_t size,
			       const char *name, const char *object);
void translate_lost_samples(struct translator *translator, size_t event, uint64_t lost,
			    uint64_t weight);
void translate_lost_records(struct translator *translator, uint64_t lost);

/* The ring has been emptied once more. Flushes the sink. */
void translate_end_round(struct translator *translator);

#endif /* PERF_DATA_TRANSLATE_H */
