// SPDX-License-Identifier: GPL-2.0
/*
 * perf wants the table of features after the data, but lets it point anywhere.
 * So all that describes the recording goes before the data, and only that small
 * table moves along behind it. A full disk then costs the last few records. The
 * build IDs and names alone are not known until the end, and follow the table.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "perf_data/cpu.h"
#include "perf_data/writer.h"
#include "util/util.h"

#define TABLE_COPY	(sizeof(struct file_header) + sizeof(struct file_stamp))
#define CHUNK_SIZE	(256 << 10)
#define ATTR_SIZE	PERF_ATTR_SIZE_VER5

/* Places in the table of features. */
enum {
	BUILD_ID_INDEX		= 0,
	SAMPLE_TIME_INDEX	= 10,
	EVENT_FLAGS_INDEX	= 12,
	NAMES_INDEX,
	NR_FEATURES,
};

static void add_u32(struct buffer *out, uint32_t value)
{
	buffer_add(out, &value, sizeof(value));
}

static void add_id(struct buffer *out, size_t index)
{
	uint64_t id = our_event_id(index);

	buffer_add(out, &id, sizeof(id));
}

static void add_string(struct buffer *out, const char *string)
{
	size_t len = strlen(string), padding = 8 - len % 8;

	add_u32(out, len + padding);
	buffer_add(out, string, len);
	buffer_add_zeros(out, padding);
}

static void add_attr(struct buffer *out, const struct event *event)
{
	struct perf_event_attr attr = event->attr;

	attr.size = ATTR_SIZE;
	buffer_add(out, &attr, ATTR_SIZE);
}

static void add_attrs(struct writer *writer, struct buffer *out, const struct events *events)
{
	struct file_section ids = { out->size, sizeof(uint64_t) };

	for (size_t i = 0; i < events->nr; i++)
		add_id(out, i);

	writer->header.attr_size = ATTR_SIZE + sizeof(ids);
	writer->header.attrs.offset = out->size;
	writer->header.attrs.size = events->nr * writer->header.attr_size;
	for (size_t i = 0; i < events->nr; i++) {
		add_attr(out, &events->list[i]);
		buffer_add(out, &ids, sizeof(ids));
		ids.offset += ids.size;
	}
}

static void add_command_line(struct buffer *out, char *const argv[])
{
	uint32_t argc = 0;

	while (argv[argc])
		argc++;
	add_u32(out, 1 + argc);
	add_string(out, "perf-counter");
	while (*argv)
		add_string(out, *argv++);
}

static void add_event_names(struct buffer *out, const struct events *events)
{
	add_u32(out, events->nr);
	add_u32(out, ATTR_SIZE);
	for (size_t i = 0; i < events->nr; i++) {
		add_attr(out, &events->list[i]);
		add_u32(out, 1);
		add_string(out, events->list[i].name);
		add_id(out, i);
	}
}

static void add_event_flags(struct buffer *out, const struct events *events)
{
	for (size_t i = 0; i < events->nr; i++)
		add_u32(out, events->list[i].flags);
}

static void add_clock_data(struct buffer *out)
{
	struct clock_data data = { .version = 1, .clock = CLOCK_MONOTONIC, .clock_ns = now_ns() };
	struct timespec wall;

	clock_gettime(CLOCK_REALTIME, &wall);
	data.wall_ns = wall.tv_sec * NSEC_PER_SEC + wall.tv_nsec;
	buffer_add(out, &data, sizeof(data));
}

/* What was added to @out since *@start is @feature. They come in rising order. */
static void end_feature(struct writer *writer, const struct buffer *out, size_t *start,
			enum file_feature feature)
{
	struct file_section section = { *start, out->size - *start };

	if (feature < FEATURE_EVENT_FLAGS)
		set_feature(&writer->header, feature);
	buffer_add(&writer->features, &section, sizeof(section));
	*start = out->size;
}

static void add_features(struct writer *writer, struct buffer *out,
			 const struct events *events, char *const argv[])
{
	char *brand = cpu_brand(), *identity = cpu_identity();
	size_t start = out->size;
	struct utsname uts;

	end_feature(writer, out, &start, FEATURE_BUILD_ID);
	uname(&uts);
	add_string(out, uts.nodename);
	end_feature(writer, out, &start, FEATURE_HOSTNAME);
	add_string(out, uts.release);
	end_feature(writer, out, &start, FEATURE_OSRELEASE);
	add_string(out, "perf-counter");
	end_feature(writer, out, &start, FEATURE_RECORDER);
	add_string(out, uts.machine);
	end_feature(writer, out, &start, FEATURE_ARCH);
	add_u32(out, sysconf(_SC_NPROCESSORS_CONF));
	add_u32(out, sysconf(_SC_NPROCESSORS_ONLN));
	end_feature(writer, out, &start, FEATURE_NRCPUS);
	add_string(out, brand);
	end_feature(writer, out, &start, FEATURE_CPU_BRAND);
	add_string(out, identity);
	end_feature(writer, out, &start, FEATURE_CPUID);
	add_command_line(out, argv);
	end_feature(writer, out, &start, FEATURE_CMDLINE);
	add_event_names(out, events);
	end_feature(writer, out, &start, FEATURE_EVENT_DESC);
	buffer_add_zeros(out, sizeof(writer->times));
	end_feature(writer, out, &start, FEATURE_SAMPLE_TIME);
	add_clock_data(out);
	end_feature(writer, out, &start, FEATURE_CLOCK_DATA);
	add_event_flags(out, events);
	end_feature(writer, out, &start, FEATURE_EVENT_FLAGS);
	end_feature(writer, out, &start, FEATURE_NAMES);
	free(identity);
	free(brand);
}

/* Return: how many bytes were written. If not all, writer->error says why. */
static size_t write_at(struct writer *writer, const void *data, size_t size, uint64_t offset)
{
	size_t done = 0;

	while (done < size) {
		ssize_t n = pwrite(writer->fd, (const char *)data + done, size - done,
				   offset + done);

		if (n > 0) {
			done += n;
		} else if (!n || errno != EINTR) {
			writer->error = writer->error ?: n ? errno : ENOSPC;
			break;
		}
	}
	return done;
}

/* Takes over @fd. @argv, without the tool's name, is kept for perf report --header. */
void writer_start(struct writer *writer, int fd, const struct events *events,
		  char *const argv[])
{
	const struct perf_event_header round = { RECORD_FINISHED_ROUND, 0, sizeof(round) };
	struct file_stamp stamp = { STAMP_MAGIC, FORMAT_VERSION, 0 };
	struct buffer out = {};

	*writer = (struct writer){
		.fd = fd,
		.header = { .magic = FILE_MAGIC, .size = sizeof(writer->header) },
	};
	buffer_add_zeros(&out, sizeof(writer->header));
	buffer_add(&out, &stamp, sizeof(stamp));
	buffer_add_zeros(&out, NR_FEATURES * sizeof(struct file_section));
	add_attrs(writer, &out, events);
	add_features(writer, &out, events, argv);
	buffer_add_zeros(&out, -out.size % 8);
	memcpy(out.data + TABLE_COPY, writer->features.data, writer->features.size);

	writer->header.data.offset = out.size;
	write_at(writer, out.data, out.size, 0);
	buffer_free(&out);

	/* To perf, no data at all means that the recorder died. */
	buffer_add(&writer->pending, &round, sizeof(round));
	writer_flush(writer);
}

/* The mappings have the IDs too, but some of perf.data's readers look only in this list. */
static void list_build_id(struct writer *writer, const struct mmap2_record *record)
{
	bool is_kernel = !strcmp(record->filename, KERNEL_MAPPING);
	const char *path = is_kernel ? KERNEL_NAME : record->filename;
	size_t len = strlen(path), size = roundup(sizeof(struct build_id_entry) + len + 1, 8);
	struct build_id_entry *entry;
	uint64_t key, name = 0;

	memcpy(&key, record->build_id.bytes, sizeof(key));
	for (size_t i = 0; i < len; i++)
		name = name * 257 + path[i];
	if (hash_find(&writer->listed, key, name))
		return;
	hash_insert(&writer->listed, key, name, writer);

	entry = memset(buffer_grow(&writer->build_ids, size), 0, size);
	entry->header.misc = ENTRY_HAS_SIZE |
			     (record->map.header.misc & PERF_RECORD_MISC_CPUMODE_MASK);
	entry->header.size = size;
	entry->pid = -1;
	entry->size = record->build_id.size;
	memcpy(entry->bytes, record->build_id.bytes, sizeof(entry->bytes));
	memcpy(entry->path, path, len);
}

static void count_sample(struct writer *writer, const struct our_sample *sample)
{
	if (!writer->samples++ || sample->time < writer->times.first)
		writer->times.first = sample->time;
	writer->times.last = MAX(writer->times.last, sample->time);
}

/* Counts in the file those records that lie whole in the first @size bytes of @data. */
static void commit_records(struct writer *writer, const char *data, size_t size)
{
	size_t at = 0;

	while (at < size) {
		const struct perf_event_header *record = (const void *)(data + at);

		if (record->size > size - at)
			break;
		at += record->size;
		if (record->type == PERF_RECORD_SAMPLE)
			count_sample(writer, (const void *)record);
		else if (record->type == PERF_RECORD_MMAP2 &&
			 record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
			list_build_id(writer, (const void *)record);
	}
	writer->header.data.size += at;
}

static void cut_at_end(const struct writer *writer)
{
	while (ftruncate(writer->fd, writer_size(writer)) && errno == EINTR)
		;
}

/* Unless a write has failed before. */
static void append(struct writer *writer, const void *records, size_t size)
{
	const struct file_section *data = &writer->header.data;
	const struct buffer *features = &writer->features;
	size_t done;

	if (writer->error || !size)
		return;
	done = write_at(writer, records, size, data->offset + data->size);
	if (done == size)
		done += write_at(writer, features->data, features->size,
				 data->offset + data->size + size);
	if (done > features->size)
		commit_records(writer, records, done - features->size);

	/* Put the table where there was room for it, and give back the rest. */
	if (writer->error) {
		write_at(writer, features->data, features->size, data->offset + data->size);
		cut_at_end(writer);
	}
}

/* Empties writer->pending into the file, and then adds @size bytes of whole @records. */
void writer_add(struct writer *writer, const void *records, size_t size)
{
	bool is_due = !writer->error && (writer->pending.size || size);

	append(writer, writer->pending.data, writer->pending.size);
	writer->pending.size = 0;
	append(writer, records, size);
	if (is_due)
		write_at(writer, &writer->header, sizeof(writer->header), 0);
}

void writer_flush(void *writer)
{
	writer_add(writer, NULL, 0);
}

/* The new data starts after the old and its table. */
static void flush_rewritten(struct writer *writer)
{
	if (!writer->error)
		writer->rewritten += write_at(writer, writer->pending.data, writer->pending.size,
					      writer_size(writer) + writer->rewritten);
	writer->pending.size = 0;
}

/*
 * After the last flush: adds a record to data that will replace all that has been written. It must
 * have the same samples and mappings.
 */
void writer_rewrite(struct writer *writer, const struct perf_event_header *record)
{
	buffer_add(&writer->pending, record, record->size);
	if (writer->pending.size >= CHUNK_SIZE)
		flush_rewritten(writer);
}

/* Makes @data, which is in the file, the recording's. One small write decides that. */
static void switch_data(struct writer *writer, struct file_section data)
{
	struct file_header header = writer->header;

	header.data = data;
	if (!writer->error)
		write_at(writer, writer->features.data, writer->features.size,
			 data.offset + data.size);
	if (!writer->error && write_at(writer, &header, sizeof(header), 0) == sizeof(header))
		writer->header = header;
}

/* The new place must not overlap the old. */
static void move_data(struct writer *writer, int from_fd, uint64_t offset)
{
	const struct file_section data = writer->header.data;
	char *chunk = xreallocarray(NULL, 1, CHUNK_SIZE);

	for (uint64_t done = 0; done < data.size && !writer->error;) {
		ssize_t size = pread(from_fd, chunk, MIN(CHUNK_SIZE, data.size - done),
				     data.offset + done);

		if (size > 0)
			done += write_at(writer, chunk, size, offset + done);
		else
			writer->error = size ? errno : EIO;
	}
	free(chunk);
	switch_data(writer, (struct file_section){ offset, data.size });
}

/*
 * If the new data @is_whole, puts it in the place of the old, by way of @from_fd, which reads
 * the file. That is valid at every moment. Return: 0, or why it still has the old data.
 */
int writer_end_rewrite(struct writer *writer, int from_fd, bool is_whole)
{
	const struct file_section *data = &writer->header.data, old = *data;
	int error;

	flush_rewritten(writer);
	if (!is_whole)
		writer->error = writer->error ?: EIO;
	switch_data(writer, (struct file_section){ writer_size(writer), writer->rewritten });
	error = writer->error;

	if (!error) {
		if (data->size > old.size)
			move_data(writer, from_fd, writer_size(writer));
		move_data(writer, from_fd, old.offset);
	}
	/* The old data holds copies of stacks, which are not to be left behind. */
	if (!error && writer->error)
		fallocate(writer->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, old.offset,
			  old.size);
	writer->error = 0;
	cut_at_end(writer);
	return error;
}

/* Writes the feature that has this place in the table, after all else. */
static void add_late_feature(struct writer *writer, size_t index, const struct buffer *contents)
{
	struct file_section *table = (void *)writer->features.data;
	uint64_t end = writer_size(writer);

	if (writer->error || write_at(writer, contents->data, contents->size, end) < contents->size)
		return;
	table[index] = (struct file_section){ end, contents->size };
	writer->ending_size += contents->size;
}

/* After the last record: writes what has become known since the start. */
void writer_add_ending(struct writer *writer, const struct events *events,
		       const struct buffer *names)
{
	const struct file_section *table = (void *)writer->features.data;
	const struct file_section *data = &writer->header.data;
	struct buffer flags = {};

	writer_flush(writer);
	add_event_flags(&flags, events);
	write_at(writer, flags.data, flags.size, table[EVENT_FLAGS_INDEX].offset);
	buffer_free(&flags);
	write_at(writer, &writer->times, sizeof(writer->times), table[SAMPLE_TIME_INDEX].offset);

	add_late_feature(writer, BUILD_ID_INDEX, &writer->build_ids);
	add_late_feature(writer, NAMES_INDEX, names);
	write_at(writer, table, writer->features.size, data->offset + data->size);
	write_at(writer, table, writer->features.size, TABLE_COPY);
	if (writer->error)
		cut_at_end(writer);
}

void writer_close(struct writer *writer)
{
	writer_flush(writer);
	if (close(writer->fd) && !writer->error)
		writer->error = errno;
	buffer_free(&writer->pending);
	buffer_free(&writer->build_ids);
	hash_free(&writer->listed, NULL);
	free(writer->features.data);
	writer->features.data = NULL;
}
