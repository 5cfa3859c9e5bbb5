// SPDX-License-Identifier: GPL-2.0
/* Decodes samples, ours and those of perf record, trusting no length in them. */
#include <stdlib.h>

#include "perf_data/events.h"
#include "util/util.h"

/* The fields of one word that come before a sample's id, and after a trailer's time. */
#define BEFORE_ID	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define AFTER_TIME	(PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | \
			 PERF_SAMPLE_IDENTIFIER)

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

static void skip_counts(struct words *words, uint64_t format)
{
	const uint64_t times = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	uint16_t nr = format & PERF_FORMAT_GROUP ? take(words) : 1;

	skip(words, nr_bits(format & times));
	skip(words, nr * (1 + nr_bits(format & ~(times | PERF_FORMAT_GROUP))));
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

	sample->in_kernel = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) ==
			    PERF_RECORD_MISC_KERNEL;
	skip(&words, nr_bits(type & PERF_SAMPLE_IDENTIFIER));
	sample->ip = type & PERF_SAMPLE_IP ? take(&words) : 0;
	ids = type & PERF_SAMPLE_TID ? take(&words) : UINT64_MAX;
	sample->pid = ids;
	sample->tid = ids >> 32;
	sample->time = type & PERF_SAMPLE_TIME ? take(&words) : 0;
	skip(&words, nr_bits(type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
				     PERF_SAMPLE_CPU)));
	sample->period = type & PERF_SAMPLE_PERIOD ? take(&words) : attr->sample_period;
	if (type & PERF_SAMPLE_READ)
		skip_counts(&words, attr->read_format);
	sample->chain_len = type & PERF_SAMPLE_CALLCHAIN ? take(&words) : 0;
	sample->chain = words.next;
	skip(&words, sample->chain_len);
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
		struct sample sample;

		return events_decode(events, record, &sample) ? sample.time : 0;
	}

	attr = &events_owner(events, record)->attr;
	if (!attr->sample_id_all || !(attr->sample_type & PERF_SAMPLE_TIME))
		return 0;
	skip(&words, words.left - 1 - nr_bits(attr->sample_type & AFTER_TIME));
	return take(&words);
}
