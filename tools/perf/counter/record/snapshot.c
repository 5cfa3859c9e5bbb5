// SPDX-License-Identifier: GPL-2.0
/*
 * Makes the records that the kernel would have written, with a time of 0. Call
 * it with the counters on, so that nothing falls in between. A process may exit
 * or be closed to us; its samples then have no names.
 */
#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "record/snapshot.h"
#include "target/threads.h"
#include "util/util.h"

struct sink {
	perf_counter_record_fn *visit;
	void *arg;
};

static void snapshot_name(const struct sink *sink, pid_t pid, pid_t tid)
{
	struct perf_counter_comm_event event = {
		.header.type = PERF_COUNTER_EVENT_COMM, .pid = pid, .tid = tid,
	};
	FILE *file = open_of_thread(pid, tid, "comm");
	size_t len;

	if (!file)
		return;
	/* The last byte is a newline, or more than a record has room for. */
	len = fread(event.comm, 1, sizeof(event.comm), file);
	fclose(file);
	if (!len)
		return;
	event.comm[len - 1] = '\0';
	sink->visit(&event.header, sink->arg);
}

/* The one thing that /proc escapes in a path is a newline. */
static void copy_path(char *to, const char *from)
{
	for (char *end = to + PATH_MAX - 1; to < end && *from && *from != '\n'; to++) {
		bool is_newline = !strncmp(from, "\\012", 4);

		*to = is_newline ? '\n' : *from;
		from += is_newline ? 4 : 1;
	}
	*to = '\0';
}

static bool parse_mapping(struct perf_counter_mmap_event *event, const char *line)
{
	const char *gap = strchr(line, ' ');
	unsigned long long end;
	char mode[4];
	int path;

	/* Most hold no code, and to scan those would be most of the work. */
	if (!gap || strnlen(gap, 4) < 4 || gap[3] != 'x')
		return false;
	if (sscanf(line, "%llx-%llx %4c %llx %x:%x %llu %n", &event->start, &end, mode,
		   &event->file_offset, &event->major, &event->minor, &event->inode, &path) != 7)
		return false;
	event->len = end - event->start;
	event->prot = PROT_EXEC | (mode[0] == 'r' ? PROT_READ : 0) |
		      (mode[1] == 'w' ? PROT_WRITE : 0);
	event->flags = mode[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	copy_path(event->filename, line[path] ? line + path : "//anon");
	return true;
}

/* Return: false if this thread shows none, as one does that has exited before the rest. */
static bool snapshot_mappings(const struct sink *sink, pid_t pid, pid_t tid)
{
	FILE *file = open_of_thread(pid, tid, "maps");
	struct perf_counter_mmap_event *event;
	bool found = false;
	char *line = NULL;
	size_t room;

	if (!file)
		return false;
	event = xcalloc(1, sizeof(*event) + PATH_MAX);
	event->header.type = PERF_COUNTER_EVENT_MMAP;
	event->pid = pid;
	event->tid = tid;
	while (getline(&line, &room, file) > 0) {
		if (parse_mapping(event, line))
			sink->visit(&event->header, sink->arg);
		found = true;
	}
	free(event);
	free(line);
	fclose(file);
	return found;
}

static void snapshot_process(const struct sink *sink, pid_t pid)
{
	DIR *threads = open_threads(pid);
	bool has_mappings = false;
	pid_t tid;

	while ((tid = next_number(threads))) {
		snapshot_name(sink, pid, tid);
		if (!has_mappings)
			has_mappings = snapshot_mappings(sink, pid, tid);
	}
}

static void snapshot_all(const struct sink *sink)
{
	DIR *processes = opendir("/proc");
	pid_t pid;

	while ((pid = next_number(processes)))
		snapshot_process(sink, pid);
}

void snapshot_target(const struct target *target, perf_counter_record_fn visit, void *arg)
{
	const struct sink sink = { visit, arg };

	if (target_is_cpus(target) || target->all_processes) {
		snapshot_all(&sink);
		return;
	}
	for (size_t i = 0; i < target->nr_sites; i++) {
		if (!i || target->sites[i].tgid != target->sites[i - 1].tgid)
			snapshot_process(&sink, target->sites[i].tgid);
	}
}
