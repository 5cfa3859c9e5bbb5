// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "report/profile.h"
#include "report/waiter.h"
#include "util/util.h"

/* Since Linux 6.19. */
#define RECORD_CALLCHAIN_DEFERRED	22

static struct event_profile *profile_of(const struct profile *profile, const struct event *event)
{
	return &profile->of_event[event - profile->events->list];
}

/* What a sample comes to, before it is added to an event. */
struct resolved {
	const struct sample *sample;
	enum verdict verdict;

	/* Only if it is shown: */
	const struct thread_name *thread;
	const char *cgroup;		/* if it was asked for */
	struct waiter waiter;		/* zeroed, unless the thread was waiting */
	const struct frame *state;	/* if the stack is to end in that */
};

static const void *key_of_thread(const struct resolved *resolved, struct event_profile *event)
{
	if (!resolved->cgroup || is_wall_profile(event))
		return resolved->thread;
	event->by_cgroup = true;
	return wall_activity(&event->wall, &(struct activity){ .thread = *resolved->thread,
							       .cgroup = resolved->cgroup });
}

/* Return: where the stack that was resolved last ends in @tree. */
static struct node *add_path(const struct profile *profile, const struct resolved *resolved,
			     struct event_profile *event)
{
	struct tree *tree = &event->stacks;
	size_t inner = profile->whole_waits ? 0 : resolved->waiter.depth;
	size_t depth = profile->use_chains ? stack_depth(&profile->stack) : inner + 1;
	struct node *node = tree_child(tree, &tree->root, key_of_thread(resolved, event));

	while (depth-- > inner)
		node = tree_child(tree, node, stack_site(&profile->stack, depth));
	return resolved->state ? tree_child(tree, node, &resolved->state->anywhere) : node;
}

static void add_weight(struct profile *profile, const struct resolved *resolved,
		       struct event_profile *event, uint64_t weight)
{
	const struct sample *sample = resolved->sample;
	struct node *node;

	if (resolved->verdict != SHOWN) {
		*(resolved->verdict == HIDDEN ? &event->hidden : &event->dropped) += weight;
		return;
	}
	node = add_path(profile, resolved, event);
	node->samples++;
	node->weight += weight;
	event->periods_differ |= event->weight != event->samples * weight;
	event->samples++;
	event->weight += weight;
	if (profile->use_chains && has_chains(sample->event)) {
		uint64_t part = is_wall_profile(event) ? weight : 1;

		event->with_callers += part;
		event->incomplete += profile->stack.incomplete ? part : 0;
		event->shortened += !!(sample->misc & SAMPLE_CHAIN_SHORTENED);
	}
	if (profile->with_timeline) {
		bool is_clock = counts_time(&profile->events->list[event - profile->of_event]);
		struct time_range time = time_until(sample->time, is_clock ? weight : 0);

		timeline_add(&event->timeline, sample, resolved->thread->comm,
			     (struct span){ time.start, time.end, weight, node },
			     &profile->filter.times);
	}
}

/* Adds a wall clock's sample. Whether a thread is idle does not depend on what is shown of it. */
static void add_time(struct profile *profile, struct resolved *resolved)
{
	const struct sample *sample = resolved->sample;
	struct event_profile *event = profile_of(profile, sample->event);
	uint64_t time = filter_weight(&profile->filter, sample);
	uint64_t sleep = sample->state == STATE_ASLEEP ? time : 0;
	struct activity activity = {};
	struct thread_time *thread;

	event->dropped += sample->period - time;
	if (!time)
		return;
	thread = wall_add_time(&event->wall, sample, time, resolved->waiter.on_lock);
	if (resolved->verdict == HIDDEN)
		thread->hidden_sleep += sleep;
	if (resolved->verdict == SHOWN) {
		thread->is_shown = true;
		thread->shown_sleep += sleep;
		thread->incomplete_sleep += profile->stack.incomplete ? sleep : 0;
		event->wall.in_state[sample->state] += time;

		activity.thread = *resolved->thread;
		activity.cgroup = resolved->cgroup;
		if (!profile->whole_waits) {
			activity.state = sample->state;
			activity.call = resolved->waiter.call;
		}
		if (profile->with_wakers)
			activity.waker = waker_name(&profile->machine.tasks, sample);
		if (profile->without_idle && sample->state == STATE_ASLEEP)
			activity.sleeper = thread;
		resolved->thread = &wall_activity(&event->wall, &activity)->thread;
	}
	add_weight(profile, resolved, event, time);
}

/* With perf record -e '{a,b}:S', a sample stands for what each has counted since the last. */
static void add_counts(struct profile *profile, const struct resolved *resolved)
{
	const struct sample *sample = resolved->sample;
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
			add_weight(profile, resolved, profile_of(profile, event), count - *last);
		*last = count;
	}
}

static void resolve(struct profile *profile, struct resolved *resolved)
{
	const struct sample *sample = resolved->sample;
	bool is_wall = is_wall_clock(sample->event);
	bool is_wait = is_wall && sample->state != STATE_RUNNING;
	struct filter *filter = profile->filter.choice ? &profile->filter : NULL;
	const struct frame *state = NULL;

	profile->stack.with_callers = profile->use_chains || is_wait ||
				      (filter && filter->choice->excluded.table);
	stack_resolve(&profile->stack, sample);
	resolved->thread = tasks_name(&profile->machine.tasks, sample->pid, sample->tid,
				      !profile->merge_threads);
	if (profile->with_cgroups)
		resolved->cgroup = cgroup_path(&profile->cgroups, sample->cgroup);
	if (is_wait)
		resolved->waiter = find_waiter(&profile->stack, sample->state);
	if (is_wall)
		state = wall_state_frame(&profile_of(profile, sample->event)->wall,
					 &profile->machine.objects, sample->state);
	resolved->state = profile->whole_waits ? state : NULL;

	if (filter && state && filter_excludes(filter, state))
		resolved->verdict = DROPPED;
	else if (filter)
		resolved->verdict = filter_stack(filter, &profile->stack, resolved->waiter.depth);
}

static bool add_sample(struct profile *profile, const struct perf_event_header *record)
{
	struct sample sample;
	struct resolved resolved = { .sample = &sample };

	if (!events_decode(profile->events, record, &sample))
		return false;
	if (profile->filter.choice)
		resolved.verdict = filter_sample(&profile->filter, &profile->machine.tasks,
						 &sample);
	if (resolved.verdict == SHOWN)
		resolve(profile, &resolved);

	if (is_wall_clock(sample.event))
		add_time(profile, &resolved);
	else if (sample.nr_counts)
		add_counts(profile, &resolved);
	else
		add_weight(profile, &resolved, profile_of(profile, sample.event), sample.period);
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
	else if (record->type == PERF_RECORD_CGROUP)
		ok = cgroup_paths_add(&profile->cgroups, record);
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

static uint64_t samples_below(const struct node *node)
{
	uint64_t samples = node->samples;

	for (node = node->child; node; node = node->sibling)
		samples += samples_below(node);
	return samples;
}

static void drop_idle_sleep(struct event_profile *event)
{
	const struct thread_time *idle = &event->wall.idle;

	for (struct node **link = &event->stacks.root.child; *link;) {
		const struct thread_time *sleeper = activity_of(event, *link).sleeper;

		if (sleeper && thread_is_idle(sleeper)) {
			event->samples -= samples_below(*link);
			*link = (*link)->sibling;
		} else {
			link = &(*link)->sibling;
		}
	}
	event->wall.idle_left_out = true;
	event->wall.in_state[STATE_ASLEEP] -= idle->shown_sleep;
	event->weight -= idle->shown_sleep;
	event->hidden -= idle->hidden_sleep;
	event->dropped += idle->shown_sleep + idle->hidden_sleep;
	if (event->with_callers) {
		event->with_callers -= idle->shown_sleep;
		event->incomplete -= idle->incomplete_sleep;
	}
}

/* Before any more records, it takes profile_clear(). */
void profile_flush(struct profile *profile)
{
	order_flush(&profile->order);
	for (size_t i = 0; i < profile->events->nr; i++) {
		struct event_profile *event = &profile->of_event[i];

		wall_find_idle(&event->wall);
		if (profile->without_idle && is_wall_profile(event))
			drop_idle_sleep(event);
	}
	objects_label(&profile->machine.objects);
}

/* Forgets the samples, but not the threads and their mappings. */
void profile_clear(struct profile *profile)
{
	for (size_t i = 0; i < profile->events->nr; i++) {
		tree_free(&profile->of_event[i].stacks);
		wall_free(&profile->of_event[i].wall);
		timeline_free(&profile->of_event[i].timeline);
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

bool profile_has_wall(const struct profile *profile)
{
	for (size_t i = 0; i < profile->events->nr; i++) {
		if (is_wall_clock(&profile->events->list[i]))
			return true;
	}
	return false;
}

/* Asks for the sleep of idle threads to be dropped. Dies if no event can tell. */
void profile_leave_out_idle(struct profile *profile)
{
	if (!profile_has_wall(profile))
		die("--no-idle needs the samples of --wall");
	profile->without_idle = true;
}

void profile_free(struct profile *profile)
{
	profile_clear(profile);
	free(profile->of_event);
	hash_free(&profile->counts, free);
	cgroup_paths_free(&profile->cgroups);
	filter_free(&profile->filter);
	stack_free(&profile->stack);
	order_free(&profile->order);
	machine_free(&profile->machine);
}
