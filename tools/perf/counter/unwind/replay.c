// SPDX-License-Identifier: GPL-2.0
#include "unwind/replay.h"

static void complete(void *arg, const struct raw_sample *pending, const struct user_chain *chain)
{
	struct replay *replay = arg;

	complete_sample(&replay->sample, pending, chain);
	replay->deliver(replay->arg, (const void *)replay->sample.data);
}

void replay_start(struct replay *replay, struct machine *machine, record_fn *deliver, void *arg)
{
	*replay = (struct replay){
		.callers = {
			.machine = machine, .deliver = complete, .arg = replay, .is_late = true,
		},
		.deliver = deliver, .arg = arg,
	};
}

static void on_pending(struct replay *replay, const struct raw_sample *sample)
{
	size_t nr = kernel_part_length(sample);
	struct user_chain user = { sample->chain + nr, sample->nr - nr, .is_cut = true };

	if (!user.nr)
		callers_hold(&replay->callers, sample);
	else if (!callers_share(&replay->callers, sample, user.addresses[1]))
		complete(replay, sample, &user);
}

static void on_spooled(struct replay *replay, const struct perf_counter_event_header *record)
{
	if (record->type == PERF_COUNTER_EVENT_LOST)
		callers_give_up(&replay->callers);
	else if (callers_add_stack(&replay->callers, (const void *)record))
		replay->malformed++;
}

bool ends_stack(const struct perf_event_header *record, uint32_t *pid, uint32_t *tid)
{
	const struct task_record *task = (const void *)record;
	const struct comm_record *comm = (const void *)record;
	bool exits = record->type == PERF_RECORD_EXIT;

	if (!exits &&
	    (record->type != PERF_RECORD_COMM || !(record->misc & PERF_RECORD_MISC_COMM_EXEC)))
		return false;
	*pid = exits ? task->pid : comm->pid;
	*tid = exits ? task->tid : comm->tid;
	return true;
}

void replay_add(void *arg, const struct perf_event_header *record)
{
	const struct raw_sample *pending = as_pending(record);
	struct replay *replay = arg;
	uint32_t pid, tid;

	if (pending) {
		on_pending(replay, pending);
	} else if (record->type == RECORD_SPOOLED) {
		on_spooled(replay, unspool(&replay->unspooled, record));
	} else {
		if (record->size >= sizeof(struct task_record) && ends_stack(record, &pid, &tid))
			callers_end_thread(&replay->callers, tid);
		machine_update(replay->callers.machine, record);
		replay->deliver(replay->arg, record);
	}
}

void replay_end(struct replay *replay)
{
	callers_give_up(&replay->callers);
	callers_free(&replay->callers);
	buffer_free(&replay->sample);
	buffer_free(&replay->unspooled);
}
