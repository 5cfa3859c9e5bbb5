// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <string.h>
#include <time.h>

#include "perf_data/translate.h"
#include "util/util.h"

static_assert(PERF_COUNTER_CONTEXT_KERNEL == PERF_CONTEXT_KERNEL, "chains are copied as they are");
static_assert(PERF_COUNTER_CONTEXT_USER == PERF_CONTEXT_USER, "chains are copied as they are");
static_assert(offsetof(struct raw_sample, nr) == sizeof(struct our_sample), "and so are samples");
static_assert(sizeof(struct perf_counter_build_id) == sizeof(struct build_id), "and build IDs");

/* The longest chain that fits the 16 bits of a record's size. */
#define MAX_CHAIN	((UINT16_MAX - sizeof(struct raw_sample)) / sizeof(uint64_t))

static void translate_hardware_event(struct perf_event_attr *attr, uint64_t id)
{
	attr->type = PERF_TYPE_HARDWARE;
	switch (id) {
	case PERF_COUNTER_HW_REF_CYCLES:
		attr->config = PERF_COUNT_HW_REF_CPU_CYCLES;
		break;
	case PERF_COUNTER_HW_STALLED_CYCLES_FRONTEND:
		attr->config = PERF_COUNT_HW_STALLED_CYCLES_FRONTEND;
		break;
	case PERF_COUNTER_HW_STALLED_CYCLES_BACKEND:
		attr->config = PERF_COUNT_HW_STALLED_CYCLES_BACKEND;
		break;
	case PERF_COUNTER_HW_CACHE(0, 0, 0) ... PERF_COUNTER_HW_CACHE(0xff, 0xf, 0xf):
		attr->type = PERF_TYPE_HW_CACHE;
		attr->config = (id >> 8 & 0xff) | (id >> 4 & 0xf) << 8 | (id & 0xf) << 16;
		break;
	default:
		attr->config = id;
	}
}

static void translate_config(struct perf_event_attr *attr, uint64_t config)
{
	uint64_t type = config >> PERF_COUNTER_TYPE_SHIFT, id = config & PERF_COUNTER_ID_MASK;

	if (type == PERF_COUNTER_TYPE_HARDWARE) {
		translate_hardware_event(attr, id);
	} else if (type == PERF_COUNTER_TYPE_SOFTWARE) {
		attr->type = PERF_TYPE_SOFTWARE;
		attr->config = id;
	} else {
		/* Tracepoints too: perf refuses one that comes without its fields. */
		attr->type = PERF_TYPE_RAW;
		attr->config = config & ~PERF_COUNTER_RAW_FLAG;
	}
}

static void translate_event(struct event *to, const struct perf_counter_event *from)
{
	const struct perf_counter_hw_event *hw = &from->hw;

	to->name = xstrdup(from->name);
	to->attr = (struct perf_event_attr){
		.sample_period = hw->irq_period,
		.freq = hw->freq,
		.sample_type = OUR_SAMPLE_TYPE,
		.sample_id_all = 1,
		.inherit = hw->inherit,
		.exclude_user = hw->exclude_user,
		.exclude_kernel = hw->exclude_kernel,
		.mmap = hw->track,
		.mmap2 = hw->track,
		.build_id = hw->build_id,
		.comm = hw->track,
		.comm_exec = hw->track,
		.task = hw->track,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
	if (hw->record_type & PERF_COUNTER_RECORD_CALLCHAIN)
		to->attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (hw->record_type & PERF_COUNTER_RECORD_USER_STACK)
		to->flags |= EVENT_UNWOUND;
	if (from->flags & PERF_COUNTER_MODELLED)
		to->flags |= EVENT_STAND_IN;
	translate_config(&to->attr, hw->config);
}

void translate_events(struct events *to, const struct perf_counter_event *from, size_t nr)
{
	events_init(to, nr);
	for (size_t i = 0; i < nr; i++) {
		translate_event(&to->list[i], &from[i]);
		hash_insert(&to->by_id, our_event_id(i), 0, &to->list[i]);
	}
}

static void add(struct translator *translator, const void *data, size_t size)
{
	buffer_add(&translator->record, data, size);
}

static void add_string(struct translator *translator, const char *string)
{
	add(translator, string, strlen(string) + 1);
}

static void add_padding(struct translator *translator)
{
	buffer_add_zeros(&translator->record, -translator->record.size % 8);
}

static const struct perf_event_header *deliver(struct translator *translator)
{
	struct perf_event_header *header = (void *)translator->record.data;

	header->size = translator->record.size;
	translator->deliver(translator->arg, header);
	translator->record.size = 0;
	translator->round_has_records = true;
	return header;
}

/* Ends a record that is not a sample. With a @time of 0 it holds from the start. */
static const struct perf_event_header *deliver_with_trailer(struct translator *translator,
							    size_t event, uint32_t pid,
							    uint32_t tid, uint64_t time)
{
	struct our_trailer trailer = {
		.pid = pid, .tid = tid, .time = time, .id = our_event_id(event),
	};

	add_padding(translator);
	add(translator, &trailer, sizeof(trailer));
	return deliver(translator);
}

/* Whether the kernel stopped its walk because the chain could hold no more. */
static bool is_full(const struct raw_sample *sample)
{
	size_t nr = raw_chain_length(sample), markers = 1;

	if (nr != PERF_COUNTER_MAX_FRAMES + 1)
		return nr > PERF_COUNTER_MAX_FRAMES;
	for (size_t i = 1; i < nr && sample->chain[0] != PERF_CONTEXT_USER; i++)
		markers += sample->chain[i] == PERF_CONTEXT_USER;
	return markers == 1;
}

/* Return: the flags for header.misc. */
static uint16_t add_user_chain(struct translator *translator, const struct user_chain *user,
			       size_t room)
{
	uint16_t misc = user->is_cut ? SAMPLE_CHAIN_CUT : 0;
	size_t inner = room / 2, outer = room - inner;
	const uint64_t *addresses = user->addresses;

	if (user->nr <= room) {
		add(translator, addresses, user->nr * sizeof(*addresses));
		return misc;
	}
	/* A marker stays with the address that follows it. */
	inner -= addresses[inner - 1] == PERF_CONTEXT_USER;
	outer -= addresses[user->nr - outer - 1] == PERF_CONTEXT_USER;
	add(translator, addresses, inner * sizeof(*addresses));
	add(translator, addresses + user->nr - outer, outer * sizeof(*addresses));
	return misc | SAMPLE_CHAIN_SHORTENED;
}

void translate_sample(struct translator *translator, const struct raw_sample *from,
		      const struct user_chain *user)
{
	uint16_t misc = from->header.flags & PERF_COUNTER_FLAG_KERNEL ? PERF_RECORD_MISC_KERNEL :
									PERF_RECORD_MISC_USER;
	struct buffer *record = &translator->record;

	add(translator, from, from->header.size);
	if (is_full(from))
		misc |= SAMPLE_CHAIN_CUT;
	if (user) {
		misc |= add_user_chain(translator, user, MAX_CHAIN - from->nr);
		((struct raw_sample *)record->data)->nr = (record->size - sizeof(*from)) / 8;
	}
	*(struct perf_event_header *)record->data = (struct perf_event_header){
		.type = PERF_RECORD_SAMPLE, .misc = misc,
	};
	deliver(translator);
}

const struct perf_event_header *translate_comm(struct translator *translator,
					       const struct perf_counter_comm_event *from)
{
	struct comm_record record = { { .type = PERF_RECORD_COMM }, from->pid, from->tid };

	if (from->header.flags & PERF_COUNTER_FLAG_EXEC)
		record.header.misc = PERF_RECORD_MISC_COMM_EXEC;
	add(translator, &record, sizeof(record));
	add_string(translator, from->comm);
	return deliver_with_trailer(translator, 0, from->pid, from->tid, from->time);
}

/* A build ID takes the place of the device and the inode. */
static void add_mapping(struct translator *translator, struct mmap2_record *record,
			const struct build_id *id, const char *name)
{
	if (id->size) {
		record->map.header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		record->build_id = *id;
	}
	add(translator, record, sizeof(*record));
	add_string(translator, name);
}

const struct perf_event_header *translate_mmap(struct translator *translator,
					       const struct perf_counter_mmap_event *from,
					       const struct build_id *id)
{
	struct mmap2_record record = {
		.map = {
			.header = { .type = PERF_RECORD_MMAP2, .misc = PERF_RECORD_MISC_USER },
			.pid = from->pid,
			.tid = from->tid,
			.start = from->start,
			.len = from->len,
			.offset = from->file_offset,
		},
		.major = from->major,
		.minor = from->minor,
		.inode = from->inode,
		.prot = from->prot,
		.flags = from->flags,
	};

	add_mapping(translator, &record, id, from->filename);
	return deliver_with_trailer(translator, 0, from->pid, from->tid, from->time);
}

const struct perf_event_header *translate_task(struct translator *translator,
					       const struct perf_counter_task_event *from)
{
	struct task_record record = {
		.header.type = from->header.type == PERF_COUNTER_EVENT_FORK ? PERF_RECORD_FORK :
									      PERF_RECORD_EXIT,
		.pid = from->pid,
		.ppid = from->ppid,
		.tid = from->tid,
		.ptid = from->ptid,
		.time = from->time,
	};

	add(translator, &record, sizeof(record));
	return deliver_with_trailer(translator, 0, from->pid, from->tid, from->time);
}

/* The kernel's record does not say whose it is. */
void translate_throttle(struct translator *translator,
			const struct perf_counter_throttle_event *from)
{
	struct throttle_record record = {
		.header.type = from->header.type == PERF_COUNTER_EVENT_THROTTLE ?
			       PERF_RECORD_THROTTLE : PERF_RECORD_UNTHROTTLE,
		.time = from->time,
		.id = our_event_id(0),
		.stream_id = our_event_id(0),
	};

	add(translator, &record, sizeof(record));
	deliver_with_trailer(translator, 0, -1, -1, from->time);
}

void translate_kernel_mapping(struct translator *translator, const char *name, uint64_t start,
			      uint64_t end, uint64_t offset, const struct build_id *id)
{
	struct mmap2_record record = {
		.map = {
			.header = { .type = PERF_RECORD_MMAP2, .misc = PERF_RECORD_MISC_KERNEL },
			.pid = -1,
			.start = start,
			.len = end - start,
			.offset = offset,
		},
	};

	add_mapping(translator, &record, id, name);
	deliver_with_trailer(translator, 0, -1, 0, 0);
}

void translate_kernel_function(struct translator *translator, uint64_t start, uint64_t size,
			       const char *name, const char *object)
{
	struct kernel_function_record record = {
		.header.type = RECORD_EVENT_UPDATE,
		.kind = UPDATE_KERNEL_FUNCTION,
		.id = our_event_id(0),
		.start = start,
		.size = size,
	};

	add(translator, &record, sizeof(record));
	add_string(translator, name);
	add_string(translator, object);
	add_padding(translator);
	deliver(translator);
}

void translate_lost_samples(struct translator *translator, size_t event, uint64_t lost,
			    uint64_t weight)
{
	struct weighted_loss_record record = {
		{ { .type = PERF_RECORD_LOST_SAMPLES }, lost }, weight
	};

	add(translator, &record, sizeof(record));
	deliver_with_trailer(translator, event, -1, -1, 0);
}

/* Those that are not samples. */
void translate_lost_records(struct translator *translator, uint64_t lost)
{
	struct lost_record record = { { .type = PERF_RECORD_LOST }, our_event_id(0), lost };

	add(translator, &record, sizeof(record));
	deliver_with_trailer(translator, 0, -1, -1, 0);
}

/* The ring has been emptied once more; order.c has the use of that. */
void translate_end_round(struct translator *translator)
{
	struct perf_event_header record = { .type = RECORD_FINISHED_ROUND };

	if (!translator->round_has_records)
		return;
	add(translator, &record, sizeof(record));
	deliver(translator);
	translator->round_has_records = false;
}
