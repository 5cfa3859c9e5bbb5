// SPDX-License-Identifier: GPL-2.0
/*
 * A recording is often read under another kernel than it was made on. So the
 * name of each kernel function goes into it, before the first sample that needs
 * it, in the record that perf has for code made at run time.
 */
#include <assert.h>
#include <perf_counter/ring.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "perf_data/translate.h"
#include "util/util.h"

static_assert(PERF_COUNTER_CONTEXT_KERNEL == PERF_CONTEXT_KERNEL, "chains are copied as they are");
static_assert(PERF_COUNTER_CONTEXT_USER == PERF_CONTEXT_USER, "chains are copied as they are");

static void translate_config(struct perf_event_attr *attr, uint64_t config)
{
	uint64_t type = config >> PERF_COUNTER_TYPE_SHIFT, id = config & PERF_COUNTER_ID_MASK;

	if (type == PERF_COUNTER_TYPE_HARDWARE) {
		attr->type = PERF_TYPE_HARDWARE;
		attr->config = id == PERF_COUNTER_HW_REF_CYCLES ? PERF_COUNT_HW_REF_CPU_CYCLES : id;
	} else if (type == PERF_COUNTER_TYPE_SOFTWARE) {
		attr->type = PERF_TYPE_SOFTWARE;
		attr->config = id;
	} else {
		/* Tracepoints too: perf refuses one that comes without its fields. */
		attr->type = PERF_TYPE_RAW;
		attr->config = config & ~PERF_COUNTER_RAW_FLAG;
	}
}

void translate_event(struct event *to, const struct perf_counter_event *from)
{
	const struct perf_counter_hw_event *hw = &from->hw;

	to->name = xstrdup(from->name);
	to->attr = (struct perf_event_attr){
		.sample_period = hw->irq_period,
		.sample_type = OUR_SAMPLE_TYPE,
		.sample_id_all = 1,
		.inherit = hw->inherit,
		.exclude_user = hw->exclude_user,
		.exclude_kernel = hw->exclude_kernel,
		.mmap = hw->track,
		.mmap2 = hw->track,
		.comm = hw->track,
		.comm_exec = hw->track,
		.task = hw->track,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
	if (hw->record_type & PERF_COUNTER_RECORD_CALLCHAIN)
		to->attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	translate_config(&to->attr, hw->config);
}

static void add(struct translator *translator, const void *data, size_t size)
{
	buffer_add(&translator->record, data, size);
}

static void add_string(struct translator *translator, const char *string)
{
	add(translator, string, strlen(string) + 1);
}

static void deliver(struct translator *translator)
{
	struct perf_event_header *header = (void *)translator->record.data;

	header->size = translator->record.size;
	translator->deliver(translator->arg, header);
	translator->record.size = 0;
}

/* Ends a record that is not a sample. With a @time of 0 it holds from the start. */
static void deliver_with_trailer(struct translator *translator, size_t event, uint32_t pid,
				 uint32_t tid, uint64_t time)
{
	struct our_trailer trailer = {
		.pid = pid, .tid = tid, .time = time, .id = our_event_id(event),
	};

	buffer_add_zeros(&translator->record, -translator->record.size % 8);
	add(translator, &trailer, sizeof(trailer));
	deliver(translator);
}

/*
 * perf wants a mapping of the kernel, but would fill it with the symbols of the
 * kernel that perf runs on. So the mapping covers nothing, and is tied to a name
 * that no kallsyms can have, which makes perf leave that file alone.
 *
 * Return: false if the kernel does not tell where its functions are.
 */
bool translate_kernel(struct translator *translator, const char *kallsyms)
{
	struct mmap_record record = {
		.header = { .type = PERF_RECORD_MMAP, .misc = PERF_RECORD_MISC_KERNEL },
		.pid = -1,
		.len = 1,
	};

	if (!symtab_load_kallsyms(&translator->kernel_symbols, kallsyms, &record.start))
		return false;
	record.offset = record.start;
	add(translator, &record, sizeof(record));
	add_string(translator, KERNEL_MAPPING " as recorded");
	deliver_with_trailer(translator, 0, -1, 0, 0);
	return true;
}

static void name_kernel_address(struct translator *translator, uint64_t address)
{
	uint64_t *named = &translator->named[hash_mix(address, 0) % ARRAY_SIZE(translator->named)];
	struct ksymbol_record record = { .header.type = PERF_RECORD_KSYMBOL };
	const struct symtab *symtab = &translator->kernel_symbols;
	struct symbol *symbol;

	if (*named == address)
		return;
	*named = address;
	symbol = symtab_find(symtab, address);
	if (!symbol || symbol->user)
		return;
	symbol->user = symbol;
	record.start = symbol->start;
	record.len = symbol->size;
	add(translator, &record, sizeof(record));
	add_string(translator, symtab_string(symtab, symbol->name));
	add_string(translator, symtab_string(symtab, symbol->module));
	deliver_with_trailer(translator, 0, -1, 0, 0);
}

static void name_kernel_frames(struct translator *translator,
			       const struct perf_counter_sample *sample)
{
	name_kernel_address(translator, sample->ip);
	for (size_t i = 0; i < sample->nr_frames; i++) {
		if (sample->frames[i] == PERF_COUNTER_CONTEXT_USER)
			break;
		/* We look up the call, and perf where it returns to. */
		name_kernel_address(translator, sample->frames[i] - 1);
		name_kernel_address(translator, sample->frames[i]);
	}
}

static void on_sample(struct translator *translator, size_t event,
		      const struct perf_counter_event_header *header)
{
	bool has_chain = has_chains(&translator->events->list[event]);
	bool in_kernel = header->flags & PERF_COUNTER_FLAG_KERNEL;
	struct perf_counter_sample sample;
	struct our_sample record;

	if (perf_counter_sample_decode(header, OUR_RECORD_TYPE |
				       (has_chain ? PERF_COUNTER_RECORD_CALLCHAIN : 0), &sample))
		die("the kernel wrote a sample that lacks what was asked for");
	if (in_kernel)
		name_kernel_frames(translator, &sample);

	record = (struct our_sample){
		.header.type = PERF_RECORD_SAMPLE,
		.header.misc = in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
		.id = our_event_id(event),
		.ip = sample.ip,
		.pid = sample.pid,
		.tid = sample.tid,
		.time = sample.time,
		.cpu = sample.cpu,
		.period = sample.period,
	};
	add(translator, &record, sizeof(record));
	if (has_chain) {
		uint64_t nr = sample.nr_frames;

		add(translator, &nr, sizeof(nr));
		add(translator, sample.frames, nr * sizeof(*sample.frames));
	}
	deliver(translator);
}

static void on_comm(struct translator *translator, size_t event,
		    const struct perf_counter_comm_event *from)
{
	struct comm_record record = { { .type = PERF_RECORD_COMM }, from->pid, from->tid };

	if (from->header.flags & PERF_COUNTER_FLAG_EXEC)
		record.header.misc = PERF_RECORD_MISC_COMM_EXEC;
	add(translator, &record, sizeof(record));
	add_string(translator, from->comm);
	deliver_with_trailer(translator, event, from->pid, from->tid, from->time);
}

/* Return: NULL if the mapped file has no build ID, or if its name is now another's. */
static const struct build_id *build_id_of(struct translator *translator,
					  const struct perf_counter_mmap_event *map)
{
	struct build_id *id;
	uint64_t file, age;
	struct stat st;

	if (stat(map->filename, &st) || st.st_ino != map->inode)
		return NULL;
	file = hash_mix(st.st_dev, st.st_ino);
	age = hash_mix(st.st_ctim.tv_sec, st.st_ctim.tv_nsec);
	id = hash_find(&translator->build_ids, file, age);
	if (!id) {
		id = xcalloc(1, sizeof(*id));
		read_build_id(map->filename, id);
		hash_insert(&translator->build_ids, file, age, id);
	}
	return id->size ? id : NULL;
}

static void on_mmap(struct translator *translator, size_t event,
		    const struct perf_counter_mmap_event *from)
{
	const struct build_id *id = from->inode ? build_id_of(translator, from) : NULL;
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

	if (id) {
		record.map.header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		record.build_id = *id;
	}
	add(translator, &record, sizeof(record));
	add_string(translator, from->filename);
	deliver_with_trailer(translator, event, from->pid, from->tid, from->time);
}

static void on_task(struct translator *translator, size_t event, uint32_t type,
		    const struct perf_counter_task_event *from)
{
	struct task_record record = {
		.header.type = type,
		.pid = from->pid,
		.ppid = from->ppid,
		.tid = from->tid,
		.ptid = from->ptid,
		.time = from->time,
	};

	add(translator, &record, sizeof(record));
	deliver_with_trailer(translator, event, from->pid, from->tid, from->time);
}

static void on_throttle(struct translator *translator, size_t event, uint32_t type,
			const struct perf_counter_throttle_event *from)
{
	uint64_t id = our_event_id(event);
	struct throttle_record record = { { .type = type }, from->time, id, id };

	add(translator, &record, sizeof(record));
	deliver_with_trailer(translator, event, -1, -1, from->time);
}

/* LOST is left out, since the last may never come: see translate_losses(). */
void translate_record(struct translator *translator, size_t event,
		      const struct perf_counter_event_header *record)
{
	switch (record->type) {
	case PERF_COUNTER_EVENT_SAMPLE:
		on_sample(translator, event, record);
		break;
	case PERF_COUNTER_EVENT_COMM:
		on_comm(translator, event, (const void *)record);
		break;
	case PERF_COUNTER_EVENT_MMAP:
		on_mmap(translator, event, (const void *)record);
		break;
	case PERF_COUNTER_EVENT_FORK:
		on_task(translator, event, PERF_RECORD_FORK, (const void *)record);
		break;
	case PERF_COUNTER_EVENT_EXIT:
		on_task(translator, event, PERF_RECORD_EXIT, (const void *)record);
		break;
	case PERF_COUNTER_EVENT_THROTTLE:
		on_throttle(translator, event, PERF_RECORD_THROTTLE, (const void *)record);
		break;
	case PERF_COUNTER_EVENT_UNTHROTTLE:
		on_throttle(translator, event, PERF_RECORD_UNTHROTTLE, (const void *)record);
		break;
	}
}

/* So many more @samples, and @others records, were dropped. */
void translate_losses(struct translator *translator, size_t event, uint64_t samples,
		      uint64_t others)
{
	if (samples) {
		struct lost_samples_record record = {
			{ .type = PERF_RECORD_LOST_SAMPLES }, samples
		};

		add(translator, &record, sizeof(record));
		deliver_with_trailer(translator, event, -1, -1, 0);
	}
	if (others) {
		struct lost_record record = {
			{ .type = PERF_RECORD_LOST }, our_event_id(event), others
		};

		add(translator, &record, sizeof(record));
		deliver_with_trailer(translator, event, -1, -1, 0);
	}
}

/* Every ring has been emptied once more; order.c has the use of that. */
void translate_end_round(struct translator *translator)
{
	struct perf_event_header record = { .type = RECORD_FINISHED_ROUND };

	add(translator, &record, sizeof(record));
	deliver(translator);
}

void translator_free(struct translator *translator)
{
	buffer_free(&translator->record);
	symtab_free(&translator->kernel_symbols);
	hash_free(&translator->build_ids, free);
}
