// SPDX-License-Identifier: GPL-2.0
#include <sys/sysmacros.h>

#include "record/pipeline.h"
#include "symbols/locate.h"
#include "util/util.h"

/* A round may be of one sample, as when threads pause, which is not worth a write. */
#define MIN_JOINED_ROUND_NS	(50 * NSEC_PER_MSEC)

/*
 * A sleep's sample comes only after the wait for a CPU that follows it. Readers sort within
 * two rounds, so those of the file are longer than that wait, though it is written as often.
 */
#define MIN_WALL_ROUND_NS	(2 * NSEC_PER_SEC)

/* To copy less than this costs less than a write of its own. */
#define MIN_DIRECT_RUN		(32 << 10)

/* @user is NULL if the sample has all of its chain, or none. */
static void finish_sample(void *arg, const struct raw_sample *sample, const struct user_chain *user)
{
	struct pipeline *pipeline = arg;

	if (sample->header.flags & PERF_COUNTER_FLAG_KERNEL)
		running_kernel_name(&pipeline->kernel, &pipeline->translator, sample);
	translate_sample(&pipeline->translator, sample, user);
	if (sample->id == pipeline->wall_id) {
		struct waker waker = wakers_find(&pipeline->wakers, sample->waker_tid);

		translate_wall_fields(&pipeline->translator, sample, waker.pid, waker.name);
	}
	if (sample->cgroup)
		translate_cgroup_field(&pipeline->translator,
				       known_cgroups_id(&pipeline->cgroups, sample->cgroup));
}

/* The kernel could not copy the stack, and has followed frame pointers that may be none. */
static void drop_user_callers(struct pipeline *pipeline, const struct raw_sample *sample)
{
	uint64_t room[sizeof(*sample) / sizeof(uint64_t) + PERF_COUNTER_MAX_FRAMES + 2];
	struct user_chain user = { .addresses = sample->chain, .nr = 2, .is_cut = true };
	const uint64_t *end = sample->chain + sample->nr;
	struct raw_sample *kernel_part = (void *)room;
	size_t size;

	while (user.addresses < end && *user.addresses != PERF_CONTEXT_USER)
		user.addresses++;
	if (user.addresses + user.nr > end) {
		finish_sample(pipeline, sample, NULL);
		return;
	}
	size = (const char *)user.addresses - (const char *)sample;
	memcpy(kernel_part, sample, size);
	kernel_part->header.size = size;
	kernel_part->nr = user.addresses - sample->chain;
	user.is_pending = kernel_part->nr && pipeline->spool && pipeline->spool->has_stacks &&
			  spool_takes(pipeline->spool);
	if (!kernel_part->nr || !callers_share(&pipeline->callers, kernel_part, user.addresses[1]))
		finish_sample(pipeline, kernel_part, &user);
}

static void on_sample(struct pipeline *pipeline, const struct raw_sample *sample)
{
	static const struct user_chain later = { .is_pending = true };
	bool awaits_state = sample->header.flags & PERF_COUNTER_FLAG_STATE_FOLLOWS;

	if (awaits_state && spool_takes(pipeline->spool))
		finish_sample(pipeline, sample, &later);
	else if (awaits_state)
		callers_hold(&pipeline->callers, sample);
	else if (pipeline->unwinds)
		drop_user_callers(pipeline, sample);
	else
		finish_sample(pipeline, sample, NULL);
}

/* Return: whether the spool takes @record. If so, the code that it needs is written first. */
static inline bool offer_stack(struct pipeline *pipeline,
			       const struct perf_counter_stack_event *record)
{
	if (!spool_takes(pipeline->spool))
		return false;
	if (!pipeline->space || pipeline->space_pid != record->pid) {
		pipeline->space = machine_space(&pipeline->machine, record->pid);
		pipeline->space_pid = record->pid;
	}
	if (pipeline->space->made_code_end)
		code_copier_copy(&pipeline->copier, pipeline->space, record);
	return true;
}

static void on_stack(struct pipeline *pipeline, const struct perf_counter_stack_event *record)
{
	struct spool *spool = pipeline->spool;
	bool is_taken = offer_stack(pipeline, record);
	int result;

	if (is_taken || (spool && spool_claims(spool, record)))
		translate_spooled(&pipeline->translator, &record->header);
	result = is_taken ? 0 : callers_add_stack(&pipeline->callers, record);
	if (result)
		die("cannot keep a copy of a stack: %s", strerror(-result));
}

static void update_machine(struct pipeline *pipeline, const struct perf_event_header *record)
{
	machine_update(&pipeline->machine, record);
	pipeline->space = NULL;
}

/* The processes that were there before us map the same few files, which have no IDs in /proc. */
static void find_build_id(struct pipeline *pipeline, const struct perf_counter_mmap_event *record,
			  uint64_t device, struct build_id *id)
{
	struct build_id *known = hash_find(&pipeline->early_ids, device, record->inode);

	if (known && !record->time) {
		*id = *known;
	} else if (read_mapped_build_id(record->pid, record->start, record->start + record->len,
					record->filename, record->inode, id) && !record->time) {
		known = xcalloc(1, sizeof(*known));
		*known = *id;
		hash_insert(&pipeline->early_ids, device, record->inode, known);
	}
}

/* They may promise frame pointers, and can be read only while the process runs. */
static void spool_runtime_flags(struct pipeline *pipeline, const struct space *space, uint32_t pid)
{
	const struct perf_counter_stack_event record = {
		.header = { .type = SPOOLED_POINTERS, .size = sizeof(record) }, .pid = pid,
	};

	if (space->runtime && space->jit_frames != space->runtime->frames &&
	    spool_takes(pipeline->spool))
		translate_spooled(&pipeline->translator, &record.header);
}

static void on_mmap(struct pipeline *pipeline, const struct perf_counter_mmap_event *record)
{
	uint64_t device = makedev(record->major, record->minor);
	const struct space *space;
	struct build_id id = {};

	if (record->header.flags & PERF_COUNTER_FLAG_BUILD_ID)
		memcpy(&id, (const char *)record + record->header.size - sizeof(id), sizeof(id));
	else if (record->inode)
		find_build_id(pipeline, record, device, &id);
	pipeline->machine.mapped = (struct file_number){ device, record->inode };
	update_machine(pipeline, translate_mmap(&pipeline->translator, record, &id));
	space = machine_space(&pipeline->machine, record->pid);
	code_copier_map(&pipeline->copier, space, record->start, record->len);
	spool_runtime_flags(pipeline, space, record->pid);
}

static void on_comm(struct pipeline *pipeline, const struct perf_counter_comm_event *record)
{
	if (record->header.flags & PERF_COUNTER_FLAG_EXEC)
		callers_end_thread(&pipeline->callers, record->tid);
	update_machine(pipeline, translate_comm(&pipeline->translator, record));
}

static void on_task(struct pipeline *pipeline, const struct perf_counter_task_event *record)
{
	if (record->header.type == PERF_COUNTER_EVENT_EXIT)
		callers_end_thread(&pipeline->callers, record->tid);
	update_machine(pipeline, translate_task(&pipeline->translator, record));
}

/* Losses are counted from the control page, since the last LOST record may never come. */
static void on_lost(struct pipeline *pipeline, const struct perf_counter_lost_event *record)
{
	if (!record->lost_other)
		return;
	callers_give_up(&pipeline->callers);
	if (pipeline->spool && pipeline->spool->has_stacks)
		translate_spooled(&pipeline->translator, &record->header);
}

int pipeline_add(const struct perf_counter_event_header *record, void *arg)
{
	struct pipeline *pipeline = arg;

	switch (record->type) {
	case PERF_COUNTER_EVENT_SAMPLE:
		on_sample(pipeline, (const void *)record);
		break;
	case PERF_COUNTER_EVENT_USER_STACK:
	case PERF_COUNTER_EVENT_USER_STATE:
		on_stack(pipeline, (const void *)record);
		break;
	case PERF_COUNTER_EVENT_MMAP:
		on_mmap(pipeline, (const void *)record);
		break;
	case PERF_COUNTER_EVENT_COMM:
		on_comm(pipeline, (const void *)record);
		break;
	case PERF_COUNTER_EVENT_FORK:
	case PERF_COUNTER_EVENT_EXIT:
		on_task(pipeline, (const void *)record);
		break;
	case PERF_COUNTER_EVENT_CGROUP:
		known_cgroups_add_child(&pipeline->cgroups, (const void *)record);
		break;
	case PERF_COUNTER_EVENT_LOST:
		on_lost(pipeline, (const void *)record);
		break;
	case PERF_COUNTER_EVENT_THROTTLE:
	case PERF_COUNTER_EVENT_UNTHROTTLE:
		pipeline->throttled = true;
		translate_throttle(&pipeline->translator, (const void *)record);
		break;
	}
	return 0;
}

/* What on_sample() does, if that leaves the size as it is. */
static inline bool pass_sample(struct pipeline *pipeline, struct raw_sample *sample)
{
	bool awaits_state = sample->header.flags & PERF_COUNTER_FLAG_STATE_FOLLOWS;

	if (awaits_state ? !spool_takes(pipeline->spool) : pipeline->unwinds)
		return false;
	if (pipeline->has_cgroups) {
		known_cgroups_move_last(&pipeline->cgroups, sample);
		sample->header.size -= sizeof(uint64_t);
	}
	if (sample->header.flags & PERF_COUNTER_FLAG_KERNEL)
		running_kernel_name(&pipeline->kernel, &pipeline->translator, sample);
	translate_in_place(sample, awaits_state);
	if (pipeline->has_cgroups)
		sample->header.size += sizeof(uint64_t);
	return true;
}

static inline bool pass(struct pipeline *pipeline, void *record, uint64_t until)
{
	struct perf_counter_stack_event *stack = record;
	struct raw_sample *sample = record;

	switch (stack->header.type) {
	case PERF_COUNTER_EVENT_SAMPLE:
		return sample->time <= until && pass_sample(pipeline, sample);
	case PERF_COUNTER_EVENT_USER_STACK:
	case PERF_COUNTER_EVENT_USER_STATE:
		if (!offer_stack(pipeline, stack))
			return false;
		spool_in_place(record);
		return true;
	default:
		return false;
	}
}

size_t pipeline_add_run(void *arg, void *records, size_t size, uint64_t until)
{
	struct pipeline *pipeline = arg;
	size_t done = 0;

	while (done < size) {
		struct perf_counter_event_header *record = records + done;

		if (!record->size || record->size > size - done || !pass(pipeline, record, until))
			break;
		done += record->size;
	}
	if (done >= MIN_DIRECT_RUN)
		writer_add(pipeline->spool->writer, records, done);
	else if (done)
		translate_as_is(&pipeline->translator, records, done);
	return done;
}

void pipeline_lose_samples(struct pipeline *pipeline, size_t event, uint64_t nr, uint64_t weight)
{
	if (nr)
		translate_lost_samples(&pipeline->translator, event, nr, weight);
	pipeline->lost += nr;
}

void pipeline_lose_records(struct pipeline *pipeline, uint64_t nr)
{
	if (nr)
		translate_lost_records(&pipeline->translator, nr);
	pipeline->lost_other += nr;
}

static bool samples_kernel(const struct events *events)
{
	for (size_t i = 0; i < events->nr; i++) {
		if (!events->list[i].attr.exclude_kernel)
			return true;
	}
	return false;
}

void pipeline_start(struct pipeline *pipeline, const struct events *events,
		    const struct record_sink *sink, struct spool *spool)
{
	*pipeline = (struct pipeline){
		.translator.sink = *sink,
		.callers = {
			.machine = &pipeline->machine, .deliver = finish_sample, .arg = pipeline,
		},
		.spool = spool,
		.copier.translator = &pipeline->translator,
		.cgroups.translator = &pipeline->translator,
		.wakers.tasks = &pipeline->machine.tasks,
		.unwinds = events->nr && events->list->flags & EVENT_UNWOUND,
		.has_cgroups = events->nr && has_cgroups(events->list),
	};
	for (size_t i = 0; i < events->nr; i++) {
		if (is_wall_clock(&events->list[i]))
			pipeline->wall_id = our_event_id(i);
	}
	machine_init(&pipeline->machine);
	pipeline->machine.objects.live = true;
	pipeline->machine.objects.is_recording = true;
	pipeline->machine.objects.backs_up = spool;
	pipeline->machine.objects.unwinds = pipeline->unwinds;
	if (samples_kernel(events) &&
	    !running_kernel_describe(&pipeline->kernel, &pipeline->translator))
		note("kernel functions will have no names: /proc/kallsyms hides their addresses");
}

void pipeline_end_round(struct pipeline *pipeline)
{
	pipeline->copier.round++;
	if (pipeline->cgroups.lacks_path)
		known_cgroups_walk(&pipeline->cgroups);
	if (pipeline->joins_rounds) {
		if (now_ns() - pipeline->round_ended < MIN_JOINED_ROUND_NS)
			return;
		pipeline->round_ended = now_ns();
	}
	if (pipeline->wall_id) {
		if (now_ns() - pipeline->wall_round_ended < MIN_WALL_ROUND_NS) {
			pipeline->translator.sink.flush(pipeline->translator.sink.arg);
			return;
		}
		pipeline->wall_round_ended = now_ns();
	}
	translate_end_round(&pipeline->translator);
}

void pipeline_end(struct pipeline *pipeline)
{
	callers_give_up(&pipeline->callers);
	translate_end_round(&pipeline->translator);
}
