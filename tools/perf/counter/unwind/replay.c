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

/* Return: false if @record is malformed. */
static bool on_spooled(struct replay *replay, const struct perf_event_header *spooled)
{
	const struct perf_counter_stack_event *record;
	struct callers *callers = &replay->callers;
	struct tasks *tasks = &callers->machine->tasks;

	record = (const void *)unspool(&replay->unspooled, spooled);
	switch (record->header.type) {
	case PERF_COUNTER_EVENT_LOST:
		callers_give_up(callers);
		return true;
	case SPOOLED_POINTERS:
		if (record->header.size < sizeof(*record))
			return false;
		tasks_space(tasks, record->pid)->jit_frames = JIT_FRAMES_POINTERS;
		return true;
	case SPOOLED_CODE:
		return code_copies_add(&callers->code, record);
	default:
		return !callers_add_stack(callers, record);
	}
}

bool ends_stack(const struct perf_event_header *record, uint32_t *tid)
{
	const struct task_record *task = (const void *)record;
	const struct comm_record *comm = (const void *)record;
	bool exits = record->type == PERF_RECORD_EXIT;

	if (!exits &&
	    (record->type != PERF_RECORD_COMM || !(record->misc & PERF_RECORD_MISC_COMM_EXEC)))
		return false;
	*tid = exits ? task->tid : comm->tid;
	return true;
}

void replay_add(void *arg, const struct perf_event_header *record)
{
	const struct raw_sample *pending = as_pending(record);
	struct replay *replay = arg;
	uint32_t tid;

	if (pending) {
		on_pending(replay, pending);
	} else if (record->type == RECORD_SPOOLED) {
		if (!on_spooled(replay, record))
			replay->malformed++;
	} else {
		if (record->size >= sizeof(struct task_record) && ends_stack(record, &tid))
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
