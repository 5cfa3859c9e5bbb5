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

/*
 * Makes @to a copy of a sample with SAMPLE_CHAIN_PENDING, whose chain goes on with @user.
 * Return: false if the sample is malformed.
 */
bool complete_sample(struct buffer *to, const struct our_sample *pending,
		     const struct user_chain *user);

/* For a USER_STACK or a USER_STATE that is to be unwound later. */
void translate_stack(struct translator *translator, const struct perf_counter_event_header *from);

static inline bool is_spooled_stack(const struct perf_event_header *record)
{
	return record->type == RECORD_EVENT_UPDATE && record->size >= sizeof(struct stack_record) &&
	       ((const struct stack_record *)record)->kind == UPDATE_STACK;
}

/* Return: the kernel's record in one of those, which may be a state; NULL for any other. */
const struct perf_counter_stack_event *spooled_stack(const struct perf_event_header *record);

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
