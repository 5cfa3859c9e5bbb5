// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "report/profile.h"
#include "util/util.h"

/* Since Linux 6.19. */
#define RECORD_CALLCHAIN_DEFERRED	22

static struct event_profile *profile_of(const struct profile *profile, const struct event *event)
{
	return &profile->of_event[event - profile->events->list];
}

/* Adds the stack that was resolved last. */
static void add_stack(struct profile *profile, const struct sample *sample,
		      struct event_profile *event, uint64_t weight)
{
	const struct stack *stack = &profile->stack;
	const struct frame_site *const *sites = (void *)stack->sites.data;
	struct node *node;

	node = tree_child(&event->stacks, &event->stacks.root,
			  tasks_name(&profile->machine.tasks, sample->pid, sample->tid,
				     !profile->merge_threads));
	for (size_t depth = buffer_count(&stack->sites, struct frame_site *); depth--;)
		node = tree_child(&event->stacks, node, sites[depth]);

	node->samples++;
	node->weight += weight;
	event->periods_differ |= event->weight != event->samples * weight;
	event->samples++;
	event->weight += weight;
	if (stack->with_callers && has_chains(sample->event)) {
		event->with_callers++;
		event->incomplete += stack->incomplete;
		event->shortened += !!(sample->misc & SAMPLE_CHAIN_SHORTENED);
	}
}

/* With perf record -e '{a,b}:S', a sample stands for what each has counted since the last. */
static void add_counts(struct profile *profile, const struct sample *sample)
{
	uint32_t tid = sample->event->attr.inherit ? sample->tid : 0;

	for (size_t i = 0; i < sample->nr_counts; i++) {
		uint64_t id, count = sample_count(sample, i, &id);
		const struct event *event = hash_find(&profile->events->by_id, id, 0);
		uint64_t *last = hash_find(&profile->counts, id, tid);

		profile->malformed += !event;
		if (!event)
			continue;
		if (!last) {
			last = xcalloc(1, sizeof(*last));
			hash_insert(&profile->counts, id, tid, last);
		}
		if (count > *last)
			add_stack(profile, sample, profile_of(profile, event), count - *last);
		*last = count;
	}
}

static bool add_sample(struct profile *profile, const struct perf_event_header *record)
{
	struct sample sample;

	if (!events_decode(profile->events, record, &sample))
		return false;
	profile->stack.with_callers = profile->use_chains;
	stack_resolve(&profile->stack, &sample);
	if (sample.nr_counts)
		add_counts(profile, &sample);
	else
		add_stack(profile, &sample, profile_of(profile, sample.event), sample.period);
	return true;
}

static bool add_lost_samples(struct profile *profile, const struct lost_samples_record *record)
{
	const struct event *owner = events_owner(profile->events, &record->header);
	struct event_profile *event = profile_of(profile, owner);
	const struct weighted_loss_record *weighted = (const void *)record;

	if (record->header.size < sizeof(*record))
		return false;
	event->lost += record->lost;
	/* Only with those fields could perf's trailer make it as long. */
	if (record->header.size == sizeof(*weighted) + sizeof(struct our_trailer) &&
	    !(owner->attr.sample_type & (PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)))
		event->lost_weight += weighted->weight;
	else if (!owner->attr.freq)
		event->lost_weight += record->lost * owner->attr.sample_period;
	return true;
}

static bool add_lost_records(struct profile *profile, const struct lost_record *record)
{
	if (record->header.size < sizeof(*record))
		return false;
	profile->lost_records += record->lost;
	return true;
}

static void add_in_order(void *arg, const struct perf_event_header *record)
{
	struct profile *profile = arg;
	bool ok;

	if (record->type == PERF_RECORD_SAMPLE)
		ok = add_sample(profile, record);
	else if (record->type == PERF_RECORD_LOST_SAMPLES)
		ok = add_lost_samples(profile, (const void *)record);
	else if (record->type == PERF_RECORD_LOST)
		ok = add_lost_records(profile, (const void *)record);
	else
		ok = machine_update(&profile->machine, record);
	profile->malformed += !ok;
	profile->throttles += record->type == PERF_RECORD_THROTTLE;
	profile->has_deferred |= record->type == RECORD_CALLCHAIN_DEFERRED;
}

/* Takes records as they were recorded. The latest count only after profile_flush(). */
void profile_add(void *arg, const struct perf_event_header *record)
{
	struct profile *profile = arg;

	if (record->type == RECORD_FINISHED_ROUND)
		order_end_round(&profile->order);
	else if (record->type == RECORD_AUXTRACE)
		profile->has_trace = true;
	else if (record->type == RECORD_EVENT_UPDATE)
		add_in_order(profile, record);
	else if (record->type < RECORD_FIRST_USER_TYPE)
		order_add(&profile->order, record, events_time(profile->events, record));
}

void profile_flush(struct profile *profile)
{
	order_flush(&profile->order);
	objects_label(&profile->machine.objects);
}

/* Forgets the samples, but not the threads and their mappings. */
void profile_clear(struct profile *profile)
{
	for (size_t i = 0; i < profile->events->nr; i++) {
		tree_free(&profile->of_event[i].stacks);
		profile->of_event[i] = (struct event_profile){
			.name = profile->events->list[i].name,
			.flags = profile->events->list[i].flags,
		};
	}
	if (profile->machine.objects.live)
		machine_refresh(&profile->machine);
}

void profile_init(struct profile *profile, const struct events *events)
{
	*profile = (struct profile){
		.events = events,
		.of_event = xcalloc(events->nr, sizeof(*profile->of_event)),
		.order = { .deliver = add_in_order, .arg = profile },
		.stack.machine = &profile->machine,
	};
	machine_init(&profile->machine);
	profile->machine.jit.has_other_clock = !events->list->attr.use_clockid ||
					       events->list->attr.clockid != CLOCK_MONOTONIC;
	profile_clear(profile);
}

void profile_free(struct profile *profile)
{
	profile_clear(profile);
	free(profile->of_event);
	hash_free(&profile->counts, free);
	stack_free(&profile->stack);
	order_free(&profile->order);
	machine_free(&profile->machine);
}
