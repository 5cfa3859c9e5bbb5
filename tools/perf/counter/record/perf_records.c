// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdio.h>
#include <sys/param.h>

#include "record/perf_records.h"
#include "unwind/sampled.h"
#include "util/util.h"

/* With the markers of the two modes. */
#define MAX_CHAIN	(PERF_COUNTER_MAX_FRAMES + 2)

#define WORDS(size)	howmany(size, sizeof(uint64_t))

static size_t nr_in_kernel(const struct sample *sample)
{
	size_t nr = 0;

	while (nr < sample->chain_len && sample->chain[nr] != PERF_CONTEXT_USER)
		nr++;
	return nr;
}

static void set_chain(struct raw_sample *to, const uint64_t *chain, size_t nr)
{
	to->nr = MIN(nr, MAX_CHAIN);
	to->header.size = sizeof(*to) + to->nr * sizeof(*chain);
	memcpy(to->chain, chain, to->nr * sizeof(*chain));
}

static void add_with_stack(struct perf_records *records, struct raw_sample *raw,
			   const struct sample *sample)
{
	struct user_state state = { .pid = sample->pid, .time = sample->time };
	size_t in_kernel = nr_in_kernel(sample);

	set_chain(raw, sample->chain, in_kernel);
	take_sampled_state(&state, sample);
	/* The marker and the instruction's own address come first. */
	if (sample->chain_len > in_kernel + 2) {
		state.pointer_chain = sample->chain + in_kernel + 2;
		state.pointer_chain_length = sample->chain_len - in_kernel - 2;
	}
	records->too_deep += !callers_unwind(&records->pipeline->callers, raw, &state);
}

static void pass_sample(struct perf_records *records, const struct perf_counter_event *event,
			const struct sample *sample)
{
	uint64_t room[WORDS(sizeof(struct raw_sample)) + MAX_CHAIN];
	unsigned int mode = sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	bool in_user = mode == PERF_RECORD_MISC_USER;
	struct raw_sample *raw = (void *)room;

	*raw = (struct raw_sample){
		.header = {
			PERF_COUNTER_EVENT_SAMPLE,
			in_user ? PERF_COUNTER_FLAG_USER : PERF_COUNTER_FLAG_KERNEL,
			sizeof(struct our_sample),
		},
		.id = event->hw.id,
		/* An address in a KVM guest would be taken for one of this kernel. */
		.ip = in_user || mode == PERF_RECORD_MISC_KERNEL ? sample->ip : 0,
		.pid = sample->pid,
		.tid = sample->tid,
		.time = sample->time,
		.cpu = sample->cpu,
		.period = sample->period,
	};
	if (event->hw.record_type & PERF_COUNTER_RECORD_CGROUP)
		raw->cgroup = known_cgroups_number(&records->pipeline->cgroups, sample->cgroup);
	if (event == records->wall.event) {
		raw->header.flags |= flag_of_state(sample->state);
		raw->waker_tid = sample->waker_tid;
	}

	if (sample->regs_abi) {
		add_with_stack(records, raw, sample);
		return;
	}
	if (event->hw.record_type & PERF_COUNTER_RECORD_CALLCHAIN)
		set_chain(raw, sample->chain, sample->chain_len);
	pipeline_add(&raw->header, records->pipeline);
}

/* All switches are in the scheduler, so a wait is shown in the function that has called it. */
static void pass_wall_sample(void *arg, const struct sample *whole)
{
	size_t in_kernel = nr_in_kernel(whole), skipped = 0;
	struct perf_records *records = arg;
	struct sample sample = *whole;
	uint64_t chain[MAX_CHAIN];

	if (sample.state != STATE_RUNNING && in_kernel > 2)
		skipped = running_kernel_in_scheduler(&records->pipeline->kernel, sample.chain + 1,
						      in_kernel - 2);
	if (skipped) {
		sample.chain_len = MIN(sample.chain_len - skipped, MAX_CHAIN);
		memcpy(chain, sample.chain + skipped, sample.chain_len * sizeof(*chain));
		sample.chain = chain;
		chain[0] = PERF_CONTEXT_KERNEL;
		/* After a marker comes an instruction's address, and this was a return address. */
		sample.ip = --chain[1];
	}
	pass_sample(records, records->wall.event, &sample);
}

void perf_records_use_wall(struct perf_records *records, const struct perf_counter_event *event,
			   const struct target *target)
{
	records->wall = (struct perf_wall){
		.event = event,
		.target = target,
		.layout = &records->plan->layout,
		.kernel = &records->pipeline->kernel,
		.clock = { .deliver = pass_wall_sample, .arg = records },
	};
	perf_wall_open(&records->wall);
}

static void on_sample(struct perf_records *records, const struct perf_event_header *record)
{
	const struct perf_request *request;
	struct sample sample;

	request = hash_find(&records->requests, ((const struct our_sample *)record)->id, 0);
	if (request && request->role == ROLE_SWITCH_STACKS) {
		perf_wall_on_switch_stack(&records->wall, record);
		return;
	}
	if (!request || !events_decode(&records->plan->layout, record, &sample))
		die("a ring of perf_events holds a sample that was not asked for");
	sample.period = sample.period ?: request->attr.sample_period;
	if (!event_index(request->event))
		short_tasks_add_sample(&records->short_tasks, sample.period);

	if (request->event == records->wall.event)
		perf_wall_on_clock(&records->wall, &sample);
	else
		pass_sample(records, request->event, &sample);
}

static void on_comm(struct perf_records *records, const struct comm_record *from, uint64_t time)
{
	struct perf_counter_comm_event to = {
		.header = { PERF_COUNTER_EVENT_COMM, 0, sizeof(to) },
		.pid = from->pid, .tid = from->tid, .time = time,
	};

	if (from->header.misc & PERF_RECORD_MISC_COMM_EXEC) {
		to.header.flags = PERF_COUNTER_FLAG_EXEC;
		hash_insert(&records->in_exec, from->tid, 0, records);
		if (records->wall.event)
			perf_wall_on_exec(&records->wall, from->pid, from->tid, time);
	}
	snprintf(to.comm, sizeof(to.comm), "%s", from->comm);
	pipeline_add(&to.header, records->pipeline);
}

static void on_mmap(struct perf_records *records, const struct mmap2_record *from, uint64_t time)
{
	uint64_t room[WORDS(sizeof(struct perf_counter_mmap_event) + PATH_MAX +
			    sizeof(struct build_id))];
	struct perf_counter_mmap_event *to = (void *)room;
	size_t len = strnlen(from->filename, PATH_MAX - 1);

	*to = (struct perf_counter_mmap_event){
		.header = { PERF_COUNTER_EVENT_MMAP, 0, sizeof(*to) + len + 1 },
		.pid = from->map.pid, .tid = from->map.tid, .time = time,
		.start = from->map.start, .len = from->map.len, .file_offset = from->map.offset,
		.prot = from->prot, .flags = from->flags,
	};
	memcpy(to->filename, from->filename, len);
	to->filename[len] = '\0';
	if (from->map.header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		memcpy(to->filename + len + 1, &from->build_id, sizeof(from->build_id));
		to->header.flags = PERF_COUNTER_FLAG_BUILD_ID;
		to->header.size += sizeof(from->build_id);
	} else {
		to->inode = from->inode;
		to->major = from->major;
		to->minor = from->minor;
	}
	hash_remove(&records->in_exec, from->map.tid, 0);
	pipeline_add(&to->header, records->pipeline);
}

/* A thread that gains privilege by exec loses its events, with an EXIT, before it maps anything. */
static void on_task(struct perf_records *records, const struct task_record *from)
{
	bool is_exit = from->header.type == PERF_RECORD_EXIT;
	struct perf_counter_task_event to = {
		.header.type = is_exit ? PERF_COUNTER_EVENT_EXIT : PERF_COUNTER_EVENT_FORK,
		.header.size = sizeof(to),
		.pid = from->pid, .tid = from->tid, .time = from->time,
		.ppid = from->ppid, .ptid = from->ptid,
	};

	if (records->wall.event)
		perf_wall_on_task(&records->wall, from);
	if (is_exit) {
		short_tasks_add_exit(&records->short_tasks);
		if (!records->lost && hash_find(&records->in_exec, from->tid, 0))
			records->was_revoked = true;
		hash_remove(&records->in_exec, from->tid, 0);
	}
	pipeline_add(&to.header, records->pipeline);
}

static void on_cgroup(struct perf_records *records, const struct cgroup_record *from, uint64_t time)
{
	known_cgroups_add(&records->pipeline->cgroups, from->id, from->path, time);
}

static void on_throttle(struct perf_records *records, const struct throttle_record *from, int cpu)
{
	struct perf_counter_throttle_event to = {
		.header.type = from->header.type == PERF_RECORD_THROTTLE ?
			       PERF_COUNTER_EVENT_THROTTLE : PERF_COUNTER_EVENT_UNTHROTTLE,
		.header.size = sizeof(to),
		.time = from->time,
		.cpu = cpu,
	};

	pipeline_add(&to.header, records->pipeline);
}

/* The record has the id of some event that writes to the same ring. */
static void on_lost(struct perf_records *records, const struct lost_record *from, uint64_t time,
		    int cpu)
{
	const struct perf_request *request = hash_find(&records->requests, from->id, 0);
	struct perf_wall *wall = &records->wall;

	records->lost += from->lost;
	/* Where switches are sampled, the tracker has rings of its own. */
	if (wall->event && (!wall->clock.sees_kernel || (request && request->role == ROLE_TRACKER)))
		perf_wall_on_loss(wall, cpu, time);
}

/* The hardware of precise events drops samples by itself. The record ends in its event's id. */
static void on_lost_samples(struct perf_records *records, const struct lost_samples_record *from)
{
	const uint64_t *end = (const void *)((const char *)from + from->header.size);
	const struct perf_request *request = hash_find(&records->requests, end[-1], 0);

	if (request)
		perf_records_lose(records, request, from->lost);
}

void perf_records_add(struct perf_records *records, const struct perf_event_header *record,
		      uint64_t time, int cpu)
{
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		on_sample(records, record);
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		perf_wall_on_switch(&records->wall, record);
		break;
	case PERF_RECORD_COMM:
		on_comm(records, (const void *)record, time);
		break;
	case PERF_RECORD_MMAP2:
		on_mmap(records, (const void *)record, time);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		on_task(records, (const void *)record);
		break;
	case PERF_RECORD_CGROUP:
		on_cgroup(records, (const void *)record, time);
		break;
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		on_throttle(records, (const void *)record, cpu);
		break;
	case PERF_RECORD_LOST:
		on_lost(records, (const void *)record, time, cpu);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		on_lost_samples(records, (const void *)record);
		break;
	}
}

void perf_records_lose(struct perf_records *records, const struct perf_request *request,
		       uint64_t nr)
{
	const struct perf_event_attr *attr = &request->attr;

	/* A wall clock loses no time with its samples, but only stacks. */
	if (request->role == ROLE_TRACKER)
		pipeline_lose_records(records->pipeline, nr);
	else if (request->event && request->event != records->wall.event)
		pipeline_lose_samples(records->pipeline, event_index(request->event), nr,
				      attr->freq ? 0 : nr * attr->sample_period);
}

void perf_records_free(struct perf_records *records)
{
	hash_free(&records->requests, NULL);
	hash_free(&records->in_exec, NULL);
}
