// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "report/profile.h"
#include "util/util.h"

#define MAX_DEPTH	1024

/* Fills @frames, innermost first. Return: how many. */
static size_t resolve_stack(struct profile *profile, const struct sample *sample,
			    const struct frame **frames)
{
	struct machine *machine = &profile->machine;
	const struct space *user = machine_space(machine, sample->pid);
	const struct space *space = sample->in_kernel ? machine->kernel_space : user;
	bool is_first = true, is_return = false;
	size_t depth = 0;

	frames[depth++] = machine_frame(machine, space, sample->ip) ?: &machine->nowhere->rest;

	for (size_t i = 0; profile->use_chains && i < sample->chain_len && depth < MAX_DEPTH; i++) {
		uint64_t address = sample->chain[i];

		if (address >= PERF_CONTEXT_MAX) {
			space = address == PERF_CONTEXT_KERNEL ? machine->kernel_space : user;
			is_return = false;
			continue;
		}
		if (!is_first || address != sample->ip) {
			/* A call can be the last instruction of its function. */
			frames[depth] = machine_frame(machine, space, address - is_return);
			/* Code without frame pointers leads the walk astray: stop there. */
			if (!frames[depth])
				break;
			depth++;
		}
		is_first = false;
		is_return = true;
	}
	return depth;
}

static bool add_sample(struct profile *profile, const struct perf_event_header *record)
{
	const struct frame *frames[MAX_DEPTH];
	struct event_profile *event;
	struct sample sample;
	struct node *node;

	if (!events_decode(profile->events, record, &sample))
		return false;
	event = &profile->of_event[sample.event - profile->events->list];

	node = tree_child(&event->stacks, &event->stacks.root,
			  machine_thread(&profile->machine, sample.tid));
	for (size_t depth = resolve_stack(profile, &sample, frames); depth--;)
		node = tree_child(&event->stacks, node, frames[depth]);

	node->samples++;
	node->weight += sample.period;
	event->samples++;
	event->weight += sample.period;
	return true;
}

static bool add_lost_samples(struct profile *profile, const struct lost_samples_record *record)
{
	const struct event *event = events_owner(profile->events, &record->header);

	if (record->header.size < sizeof(*record))
		return false;
	profile->of_event[event - profile->events->list].lost += record->lost;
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
}

/* Takes records as they were recorded. The latest count only after profile_flush(). */
void profile_add(void *arg, const struct perf_event_header *record)
{
	struct profile *profile = arg;

	if (record->type == RECORD_FINISHED_ROUND)
		order_end_round(&profile->order);
	else if (record->type < RECORD_FIRST_USER_TYPE)
		order_add(&profile->order, record, events_time(profile->events, record));
}

void profile_flush(struct profile *profile)
{
	order_flush(&profile->order);
}

/* Forgets the samples, but not the threads and their mappings. */
void profile_clear(struct profile *profile)
{
	for (size_t i = 0; i < profile->events->nr; i++) {
		tree_free(&profile->of_event[i].stacks);
		profile->of_event[i] = (struct event_profile){
			.name = profile->events->list[i].name,
		};
	}
}

void profile_init(struct profile *profile, const struct events *events)
{
	*profile = (struct profile){
		.events = events,
		.of_event = xcalloc(events->nr, sizeof(*profile->of_event)),
		.order = { .deliver = add_in_order, .arg = profile },
	};
	machine_init(&profile->machine);
	profile_clear(profile);
}

void profile_free(struct profile *profile)
{
	profile_clear(profile);
	free(profile->of_event);
	order_free(&profile->order);
	machine_free(&profile->machine);
}
