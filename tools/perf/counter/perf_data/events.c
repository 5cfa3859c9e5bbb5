// SPDX-License-Identifier: GPL-2.0
/* Decodes samples, ours and those of perf record, trusting no length in them. */
#include <stdlib.h>
#include <string.h>

#include "perf_data/events.h"
#include "util/util.h"

/* The fields of one word that come before a sample's time or id, and after a trailer's time. */
#define BEFORE_TIME	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID)
#define BEFORE_ID	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define AFTER_TIME	(PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | \
			 PERF_SAMPLE_IDENTIFIER)

/* In branch_sample_type, since Linux 6.8: each branch has a fourth word. */
#define BRANCH_COUNTERS	(1U << 19)

struct words {
	const uint64_t *next;
	uint64_t left;
	bool overrun;
};

void events_init(struct events *events, size_t nr)
{
	*events = (struct events){ .list = xcalloc(nr, sizeof(*events->list)), .nr = nr };
}

void events_free(struct events *events)
{
	for (size_t i = 0; i < events->nr; i++)
		free(events->list[i].name);
	free(events->list);
	hash_free(&events->by_id, NULL);
}

static struct words body_of(const struct perf_event_header *record)
{
	return (struct words){ (const uint64_t *)(record + 1), record->size / 8 - 1, false };
}

static void skip(struct words *words, uint64_t nr)
{
	if (nr > words->left) {
		words->overrun = true;
		nr = words->left;
	}
	words->next += nr;
	words->left -= nr;
}

static uint64_t take(struct words *words)
{
	uint64_t word = words->left ? *words->next : 0;

	skip(words, 1);
	return word;
}

static unsigned int nr_bits(uint64_t mask)
{
	unsigned int nr = 0;

	for (; mask; mask &= mask - 1)
		nr++;
	return nr;
}

/* All events of a file have their id in the same place, so the first tells where. */
static const struct event *event_of_sample(const struct events *events, struct words words)
{
	uint64_t type = events->list[0].attr.sample_type;

	if (events->nr == 1)
		return events->list;
	if (!(type & PERF_SAMPLE_IDENTIFIER))
		skip(&words, nr_bits(type & BEFORE_ID));
	return hash_find(&events->by_id, take(&words), 0);
}

static unsigned int words_of_times(uint64_t format)
{
	return nr_bits(format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
}

static unsigned int words_of_count(uint64_t format)
{
	return 1 + nr_bits(format & ~PERF_FORMAT_GROUP) - words_of_times(format);
}

/* A group has its times before its counts, and a lone count between its value and its id. */
static void take_counts(struct words *words, uint64_t format, struct sample *sample)
{
	bool is_group = format & PERF_FORMAT_GROUP;
	uint16_t nr = is_group ? take(words) : 1;

	sample->nr_counts = format & PERF_FORMAT_ID ? nr : 0;
	skip(words, is_group ? words_of_times(format) : 0);
	sample->counts = words->next;
	skip(words, nr * words_of_count(format) + (is_group ? 0 : words_of_times(format)));
}

/* Return: what a counter of the group had counted, with the counter in *@id. */
uint64_t sample_count(const struct sample *sample, size_t index, uint64_t *id)
{
	uint64_t format = sample->event->attr.read_format;
	const uint64_t *count = sample->counts + index * words_of_count(format);

	*id = count[1 + (format & PERF_FORMAT_GROUP ? 0 : words_of_times(format))];
	return count[0];
}

static void skip_branches(struct words *words, uint64_t type)
{
	uint64_t nr = take(words);

	skip(words, nr_bits(type & PERF_SAMPLE_BRANCH_HW_INDEX));
	for (int i = 0; i < (type & BRANCH_COUNTERS ? 4 : 3); i++)
		skip(words, nr);
}

static void take_stack_copy(struct words *words, const struct perf_event_attr *attr,
			    struct sample *sample)
{
	uint64_t room;

	/* The size of a tracepoint's fields takes half a word. */
	if (attr->sample_type & PERF_SAMPLE_RAW)
		skip(words, ((take(words) & UINT32_MAX) + 3) / 8);
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		skip_branches(words, attr->branch_sample_type);

	sample->regs_abi = take(words);
	sample->regs = words->next;
	skip(words, sample->regs_abi ? nr_bits(attr->sample_regs_user) : 0);

	room = take(words);
	sample->stack = words->next;
	skip(words, room / 8);
	sample->stack_size = room ? take(words) : 0;
	words->overrun |= sample->stack_size > room;
}

static void take_wall_fields(struct words *words, struct sample *sample)
{
	const struct wall_fields *fields = (const void *)words->next;

	skip(words, offsetof(struct wall_fields, waker_name) / 8);
	if (words->overrun)
		return;
	sample->state = fields->state;
	sample->waker_pid = fields->waker_pid;
	sample->waker_tid = fields->waker_tid;
	sample->waker_name = NULL;
	words->overrun = fields->state >= NR_THREAD_STATES;
	if (fields->size < sizeof(*fields) - sizeof(fields->size))
		return;
	skip(words, sizeof(fields->waker_name) / 8);
	if (!words->overrun && memchr(fields->waker_name, 0, sizeof(fields->waker_name)))
		sample->waker_name = fields->waker_name;
}

static uint64_t take_cgroup(struct words *words, uint64_t type)
{
	uint64_t after = type & (PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE);

	skip(words, words->left - 1 - nr_bits(after));
	return take(words);
}

/* Return: false if @record is too short, or is of no known event. */
bool events_decode(const struct events *events, const struct perf_event_header *record,
		   struct sample *sample)
{
	struct words words = body_of(record);
	const struct perf_event_attr *attr;
	uint64_t type, ids;

	sample->event = event_of_sample(events, words);
	if (!sample->event)
		return false;
	attr = &sample->event->attr;
	type = attr->sample_type;

	sample->misc = record->misc;
	skip(&words, nr_bits(type & PERF_SAMPLE_IDENTIFIER));
	sample->ip = type & PERF_SAMPLE_IP ? take(&words) : 0;
	ids = type & PERF_SAMPLE_TID ? take(&words) : UINT64_MAX;
	sample->pid = ids;
	sample->tid = ids >> 32;
	sample->time = type & PERF_SAMPLE_TIME ? take(&words) : 0;
	skip(&words, nr_bits(type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)));
	sample->cpu = type & PERF_SAMPLE_CPU ? take(&words) : UINT32_MAX;
	sample->period = type & PERF_SAMPLE_PERIOD ? take(&words) :
			 attr->freq ? 1 : attr->sample_period;
	sample->nr_counts = 0;
	if (type & PERF_SAMPLE_READ)
		take_counts(&words, attr->read_format, sample);
	sample->chain_len = type & PERF_SAMPLE_CALLCHAIN ? take(&words) : 0;
	sample->chain = words.next;
	skip(&words, sample->chain_len);
	sample->regs_abi = PERF_SAMPLE_REGS_ABI_NONE;
	if (is_wall_clock(sample->event))
		take_wall_fields(&words, sample);
	else if (has_stack_copies(sample->event))
		take_stack_copy(&words, attr, sample);
	sample->cgroup = has_cgroups(sample->event) ? take_cgroup(&words, type) : 0;
	return !words.overrun;
}

/* Return: the event of a @record that is not a sample, or the first if it does not say. */
const struct event *events_owner(const struct events *events,
				 const struct perf_event_header *record)
{
	uint64_t type = events->list[0].attr.sample_type;
	struct words words = body_of(record);
	unsigned int after_id = 0;

	if (!(type & PERF_SAMPLE_IDENTIFIER))
		after_id = nr_bits(type & (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU));
	skip(&words, words.left - 1 - after_id);
	return hash_find(&events->by_id, take(&words), 0) ?: events->list;
}

/* Return: when @record was made, or 0 if it does not say. */
uint64_t events_time(const struct events *events, const struct perf_event_header *record)
{
	struct words words = body_of(record);
	const struct perf_event_attr *attr;

	if (record->type == PERF_RECORD_SAMPLE) {
		const struct event *event = event_of_sample(events, words);
		uint64_t type = event ? event->attr.sample_type : 0;

		skip(&words, nr_bits(type & BEFORE_TIME));
		return type & PERF_SAMPLE_TIME ? take(&words) : 0;
	}

	attr = &events_owner(events, record)->attr;
	if (!attr->sample_id_all || !(attr->sample_type & PERF_SAMPLE_TIME))
		return 0;
	skip(&words, words.left - 1 - nr_bits(attr->sample_type & AFTER_TIME));
	return take(&words);
}
