// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <perf_counter/pmu.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "perf_data/translate.h"
#include "util/util.h"

static_assert(PERF_COUNTER_CONTEXT_KERNEL == PERF_CONTEXT_KERNEL, "chains are copied as they are");
static_assert(PERF_COUNTER_CONTEXT_USER == PERF_CONTEXT_USER, "chains are copied as they are");
static_assert(offsetof(struct raw_sample, nr) == sizeof(struct our_sample), "and so are samples");
static_assert(PERF_COUNTER_FLAG_USER == PERF_RECORD_MISC_USER, "whose mode stays where it is");
static_assert(sizeof(struct perf_counter_build_id) == sizeof(struct build_id), "and build IDs");
static_assert(PERF_COUNTER_WAKER_INTERRUPT == WAKER_INTERRUPT, "and wakers");
static_assert(PERF_COUNTER_WAKER_HIDDEN == WAKER_UNKNOWN, "and wakers");

/* Enough to make the cost of a write() small, and few pages to touch. */
#define BATCH_SIZE	(64 << 10)

/* The most that can follow a sample's chain: those fields, and a cgroup. */
#define MAX_SAMPLE_TAIL	(sizeof(struct wall_fields) + sizeof(uint64_t))

/* The longest chain that fits the 16 bits of a record's size. */
#define MAX_CHAIN	((UINT16_MAX - sizeof(struct raw_sample) - MAX_SAMPLE_TAIL) / 8)

static void translate_config(struct perf_event_attr *to, struct perf_counter_event from)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };

	/* perf has no word for this, and it changes no code. */
	from.hw.exclude_irq = 0;
	/* perf refuses a tracepoint that comes without its fields. */
	if (perf_counter_event_attr(&from, 0, &attr, NULL) < 0 || attr.type == PERF_TYPE_TRACEPOINT)
		attr = (struct perf_event_attr){ .type = PERF_TYPE_RAW, .config = from.hw.config };
	/* On a hybrid CPU, the upper half of a generic event's code would name one kind of core. */
	if (attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE)
		attr.config &= UINT32_MAX;

	to->type = attr.type;
	to->config = attr.config;
	to->config1 = attr.config1;
	to->config2 = attr.config2;
	to->bp_type = attr.bp_type;
	to->precise_ip = attr.precise_ip;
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
		.exclude_guest = hw->exclude_guest,
		.exclude_host = hw->exclude_host,
		.cgroup = hw->track && hw->record_type & PERF_COUNTER_RECORD_CGROUP,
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
	if (hw->record_type & PERF_COUNTER_RECORD_CGROUP)
		to->attr.sample_type |= PERF_SAMPLE_CGROUP;
	if (hw->record_type & PERF_COUNTER_RECORD_USER_STACK)
		to->flags |= EVENT_UNWOUND;
	if (from->flags & PERF_COUNTER_MODELLED)
		to->flags |= EVENT_MODELLED;
	if (from->flags & PERF_COUNTER_SIMULATED)
		to->flags |= EVENT_SIMULATED;
	if (counts_wall_time(from)) {
		to->attr.sample_type |= PERF_SAMPLE_RAW;
		to->flags |= EVENT_WALL;
		to->flags |= from->flags & PERF_COUNTER_VIA_PERF_EVENTS ? EVENT_PLAIN_SLEEPS : 0;
	}
	translate_config(&to->attr, as_perf_knows_it(*from));
}

void translate_events(struct events *to, const struct perf_counter_event *from, size_t nr)
{
	events_init(to, nr);
	for (size_t i = 0; i < nr; i++) {
		translate_event(&to->list[i], &from[i]);
		hash_insert(&to->by_id, our_event_id(i), 0, &to->list[i]);
	}
}

/* Starts a record. Return: the place of its first @size bytes, until more are added. */
static inline void *begin(struct translator *translator, size_t size)
{
	const struct record_sink *sink = &translator->sink;

	if (sink->records->size >= BATCH_SIZE)
		sink->flush(sink->arg);
	translator->start = sink->records->size;
	translator->round_has_records = true;
	return buffer_grow(sink->records, size);
}

static void *begin_with(struct translator *translator, const void *data, size_t size)
{
	return memcpy(begin(translator, size), data, size);
}

static void add(struct translator *translator, const void *data, size_t size)
{
	buffer_add(translator->sink.records, data, size);
}

static void add_string(struct translator *translator, const char *string)
{
	add(translator, string, strlen(string) + 1);
}

static void add_padding(struct translator *translator)
{
	buffer_add_zeros(translator->sink.records, -translator->sink.records->size % 8);
}

static const struct perf_event_header *end(struct translator *translator)
{
	const struct buffer *records = translator->sink.records;
	struct perf_event_header *header = (void *)(records->data + translator->start);

	header->size = records->size - translator->start;
	return header;
}

/* Ends a record that is not a sample. With a @time of 0 it holds from the start. */
static const struct perf_event_header *end_with_trailer(struct translator *translator, size_t event,
							uint32_t pid, uint32_t tid, uint64_t time)
{
	struct our_trailer trailer = {
		.pid = pid, .tid = tid, .time = time, .id = our_event_id(event),
	};

	add_padding(translator);
	add(translator, &trailer, sizeof(trailer));
	return end(translator);
}

bool chain_is_full(const struct raw_sample *sample)
{
	size_t nr = raw_chain_length(sample), markers = 1;

	if (nr != PERF_COUNTER_MAX_FRAMES + 1)
		return nr > PERF_COUNTER_MAX_FRAMES;
	for (size_t i = 1; i < nr && sample->chain[0] != PERF_CONTEXT_USER; i++)
		markers += sample->chain[i] == PERF_CONTEXT_USER;
	return markers == 1;
}

/* Fills at most @room words with both ends of a longer chain. Return: how many. */
static size_t shorten(uint64_t *to, size_t room, const struct user_chain *user)
{
	size_t inner = room / 2, outer = room - inner;
	const uint64_t *addresses = user->addresses;

	/* A marker stays with the address that follows it. */
	inner -= addresses[inner - 1] == PERF_CONTEXT_USER;
	outer -= addresses[user->nr - outer - 1] == PERF_CONTEXT_USER;
	memcpy(to, addresses, inner * sizeof(*to));
	memcpy(to + inner, addresses + user->nr - outer, outer * sizeof(*to));
	return inner + outer;
}

/* The sample at @start ends @records, with its chain. Return: the marks that @user gives it. */
static inline uint16_t extend_chain(struct buffer *records, size_t start,
				    const struct user_chain *user)
{
	uint16_t misc = user->is_cut ? SAMPLE_CHAIN_CUT : 0;
	struct raw_sample *to = (void *)(records->data + start);
	size_t room = MIN(user->nr, MAX_CHAIN - to->nr), nr = room;
	uint64_t *end;

	to->nr += room;
	end = buffer_grow(records, room * sizeof(*end));
	if (room == user->nr) {
		memcpy(end, user->addresses, nr * sizeof(*end));
		return misc;
	}
	nr = shorten(end, room, user);
	records->size -= (room - nr) * sizeof(*end);
	((struct raw_sample *)(records->data + start))->nr -= room - nr;
	return misc | SAMPLE_CHAIN_SHORTENED;
}

void translate_sample(struct translator *translator, const struct raw_sample *from,
		      const struct user_chain *user)
{
	struct buffer *records = translator->sink.records;
	uint16_t marks;

	translate_in_place(begin_with(translator, from, from->header.size),
			   user && user->is_pending);
	if (!user)
		return;
	marks = user->nr ? extend_chain(records, translator->start, user) :
		user->is_cut ? SAMPLE_CHAIN_CUT : 0;
	((struct perf_event_header *)end(translator))->misc |= marks;
}

void translate_as_is(struct translator *translator, const void *records, size_t size)
{
	begin_with(translator, records, size);
}

void translate_spooled(struct translator *translator, const struct perf_counter_event_header *from)
{
	spool_in_place(begin_with(translator, from, from->size));
}

const struct perf_counter_event_header *unspool(struct buffer *buffer,
						const struct perf_event_header *record)
{
	struct perf_counter_event_header *kernels;

	buffer->size = 0;
	kernels = memcpy(buffer_grow(buffer, record->size), record, record->size);
	kernels->type = record->misc >> SPOOLED_TYPE_SHIFT;
	kernels->flags = record->misc & ((1U << SPOOLED_TYPE_SHIFT) - 1);
	return kernels;
}

const struct raw_sample *as_pending(const struct perf_event_header *record)
{
	const struct raw_sample *sample = (const void *)record;

	if (record->type != PERF_RECORD_SAMPLE || !(record->misc & SAMPLE_CHAIN_PENDING) ||
	    record->size < sizeof(*sample) || sample->nr > PERF_COUNTER_MAX_FRAMES + 4)
		return NULL;
	return record->size - sizeof(*sample) - sample->nr * sizeof(uint64_t) <= MAX_SAMPLE_TAIL ?
	       sample : NULL;
}

void complete_sample(struct buffer *to, const struct raw_sample *pending,
		     const struct user_chain *user)
{
	const char *tail = (const char *)(pending->chain + pending->nr);
	uint16_t misc = pending->header.flags & ~SAMPLE_CHAIN_PENDING;
	size_t nr = kernel_part_length(pending);
	struct raw_sample *sample;

	to->size = 0;
	buffer_add(to, pending, sizeof(*pending) + nr * sizeof(uint64_t));
	sample = (void *)to->data;
	sample->nr = nr;
	if (!chain_is_full(sample))
		misc &= ~SAMPLE_CHAIN_CUT;
	misc |= extend_chain(to, 0, user);
	buffer_add(to, tail, (const char *)pending + pending->header.size - tail);
	*(struct perf_event_header *)to->data =
		(struct perf_event_header){ PERF_RECORD_SAMPLE, misc, to->size };
}

uint16_t flag_of_state(enum thread_state state)
{
	static const uint16_t flags[NR_THREAD_STATES] = {
		[STATE_RUNNABLE]	= PERF_COUNTER_FLAG_RUNNABLE,
		[STATE_IO_WAIT]		= PERF_COUNTER_FLAG_IO_WAIT,
		[STATE_ASLEEP]		= PERF_COUNTER_FLAG_ASLEEP,
	};

	return flags[state];
}

void translate_wall_fields(struct translator *translator, const struct raw_sample *from,
			   uint32_t waker_pid, const char *waker_name)
{
	size_t size = waker_name ? sizeof(struct wall_fields) :
				   offsetof(struct wall_fields, waker_name);
	struct wall_fields fields = {
		.size = size - sizeof(fields.size),
		.waker_pid = waker_pid,
		.waker_tid = from->waker_tid,
	};

	for (enum thread_state state = 0; state < NR_THREAD_STATES; state++) {
		if (from->header.flags & flag_of_state(state))
			fields.state = state;
	}
	strncpy(fields.waker_name, waker_name ?: "", sizeof(fields.waker_name) - 1);
	add(translator, &fields, size);
	((struct our_sample *)end(translator))->reserved = 0;
}

void translate_cgroup_field(struct translator *translator, uint64_t id)
{
	add(translator, &id, sizeof(id));
	((struct raw_sample *)end(translator))->cgroup = 0;
}

void translate_cgroup(struct translator *translator, uint64_t id, const char *path, uint64_t time)
{
	struct cgroup_record record = { { .type = PERF_RECORD_CGROUP }, id };

	begin_with(translator, &record, sizeof(record));
	add_string(translator, path);
	end_with_trailer(translator, 0, 0, 0, time);
}

const struct perf_event_header *translate_comm(struct translator *translator,
					       const struct perf_counter_comm_event *from)
{
	struct comm_record record = { { .type = PERF_RECORD_COMM }, from->pid, from->tid };

	if (from->header.flags & PERF_COUNTER_FLAG_EXEC)
		record.header.misc = PERF_RECORD_MISC_COMM_EXEC;
	begin_with(translator, &record, sizeof(record));
	add_string(translator, from->comm);
	return end_with_trailer(translator, 0, from->pid, from->tid, from->time);
}

/* A build ID takes the place of the device and the inode. */
static void begin_mapping(struct translator *translator, struct mmap2_record *record,
			  const struct build_id *id, const char *name)
{
	if (id->size) {
		record->map.header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		record->build_id = *id;
	}
	begin_with(translator, record, sizeof(*record));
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

	begin_mapping(translator, &record, id, from->filename);
	return end_with_trailer(translator, 0, from->pid, from->tid, from->time);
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

	begin_with(translator, &record, sizeof(record));
	return end_with_trailer(translator, 0, from->pid, from->tid, from->time);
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

	begin_with(translator, &record, sizeof(record));
	end_with_trailer(translator, 0, -1, -1, from->time);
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

	begin_mapping(translator, &record, id, name);
	end_with_trailer(translator, 0, -1, 0, 0);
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

	begin_with(translator, &record, sizeof(record));
	add_string(translator, name);
	add_string(translator, object);
	add_padding(translator);
	end(translator);
}

void translate_lost_samples(struct translator *translator, size_t event, uint64_t lost,
			    uint64_t weight)
{
	struct weighted_loss_record record = {
		{ { .type = PERF_RECORD_LOST_SAMPLES }, lost }, weight
	};

	begin_with(translator, &record, sizeof(record));
	end_with_trailer(translator, event, -1, -1, 0);
}

/* Those that are not samples. */
void translate_lost_records(struct translator *translator, uint64_t lost)
{
	struct lost_record record = { { .type = PERF_RECORD_LOST }, our_event_id(0), lost };

	begin_with(translator, &record, sizeof(record));
	end_with_trailer(translator, 0, -1, -1, 0);
}

/* order.c has the use of the record. */
void translate_end_round(struct translator *translator)
{
	struct perf_event_header record = { .type = RECORD_FINISHED_ROUND };

	if (!translator->round_has_records)
		return;
	begin_with(translator, &record, sizeof(record));
	end(translator);
	translator->round_has_records = false;
	translator->sink.flush(translator->sink.arg);
}
