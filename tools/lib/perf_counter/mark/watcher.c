// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "internal.h"
#include "mark/watcher.h"

void libpc_watcher_fail(const struct watcher *watcher, const struct perf_counter_error *error)
{
	struct perf_counter_error *failure = &watcher->table->failure;

	if (__sync_bool_compare_and_swap(&failure->code, 0, error->code))
		strcpy(failure->message, error->message);
}

void libpc_watcher_no_memory(const struct watcher *watcher)
{
	struct perf_counter_error error;

	libpc_no_memory(&error);
	libpc_watcher_fail(watcher, &error);
}

/* Room is allocated before it is touched, so that a full disk is no SIGBUS. */
struct mark_record *libpc_watcher_add_record(const struct watcher *watcher, const char *name)
{
	size_t head = offsetof(struct mark_record, tallies[watcher->nr_events]);
	size_t size = roundup(head + strlen(name) + 1, sizeof(__u64));
	__u64 offset = sizeof(*watcher->table) + __sync_fetch_and_add(&watcher->table->used, size);
	int code = offset + size > MARK_TABLE_BYTES ? EFBIG :
						      posix_fallocate(watcher->file, offset, size);
	struct perf_counter_error error;
	struct mark_record *record;

	if (code) {
		errno = code;
		libpc_fail(&error, code,
			   "their table cannot grow (%m), and holds %u MiB at most; use fewer names or threads",
			   MARK_TABLE_BYTES >> 20);
		libpc_watcher_fail(watcher, &error);
		return NULL;
	}
	record = (struct mark_record *)((char *)watcher->table + offset);
	record->size = size;
	record->nr_events = watcher->nr_events;
	strcpy((char *)record + head, name);
	return record;
}

static bool map_table(struct watcher *watcher, int file)
{
	if (file < 0)
		return false;
	watcher->file = file;
	watcher->table = mmap(NULL, MARK_TABLE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	return !posix_fallocate(file, 0, sizeof(*watcher->table)) && watcher->table != MAP_FAILED;
}

static bool add_group(struct watcher *watcher, const struct perf_counter_event *events,
		      unsigned int nr, const int *lent)
{
	struct watched_group group = { calloc(nr, sizeof(*events)), nr, { lent[0], lent[1] } };
	struct watched_group *groups;

	groups = reallocarray(watcher->groups, watcher->nr_groups + 1, sizeof(*groups));
	if (!groups || !group.events) {
		libpc_watcher_no_memory(watcher);
		free(group.events);
		return false;
	}
	memcpy(group.events, events, nr * sizeof(*events));
	group.events->hw.disabled = 0;
	group.events->hw.enable_on_exec = 0;
	/* The tool could not tell if an event were narrowed here. The back end may differ too. */
	for (unsigned int i = 0; i < nr; i++) {
		group.events[i].flags &= ~PERF_COUNTER_ANY_MODE;
		group.events[i].hw.thread_control = 0;
	}

	watcher->groups = groups;
	groups[watcher->nr_groups++] = group;
	watcher->nr_events += nr;
	return true;
}

static bool find_by_environment(struct watcher *watcher, const char *path)
{
	struct perf_counter_event *events;
	struct perf_counter_error error;
	bool added = true;
	int nr;

	if (!map_table(watcher, open(path, O_RDWR | O_CLOEXEC)))
		return false;
	nr = perf_counter_parse(getenv(MARK_EVENTS_VARIABLE), &events, &error);
	if (nr < 0) {
		libpc_watcher_fail(watcher, &error);
		return false;
	}
	for (int first = 0, end = 1; added && first < nr; first = end++) {
		while (end < nr && events[end].flags & PERF_COUNTER_MEMBER)
			end++;
		events[first].hw.inherit = 1;
		added = add_group(watcher, events + first, end - first, (int []){ -1, -1 });
	}
	free(events);
	return added;
}

/* One message, with up to two descriptors. */
static ssize_t receive(int channel, void *bytes, size_t size, int *fds)
{
	union {
		struct cmsghdr	header;
		char		room[CMSG_SPACE(2 * sizeof(int))];
	} control;
	struct msghdr message = {
		.msg_iov = &(struct iovec){ bytes, size },
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};
	ssize_t length = TEMP_FAILURE_RETRY(recvmsg(channel, &message, MSG_CMSG_CLOEXEC));

	fds[0] = -1;
	fds[1] = -1;
	if (length > 0 && CMSG_FIRSTHDR(&message))
		memcpy(fds, CMSG_DATA(&control.header), control.header.cmsg_len - CMSG_LEN(0));
	return length;
}

static bool receive_groups(struct watcher *watcher, int channel)
{
	struct perf_counter_event *events = calloc(PERF_COUNTER_MAX_MEMBERS, sizeof(*events));
	bool added = events;
	ssize_t size;
	int lent[2];

	if (!events)
		libpc_watcher_no_memory(watcher);
	while (added && (size = receive(channel, events, PERF_COUNTER_MAX_MEMBERS * sizeof(*events),
					lent)) >= (ssize_t)sizeof(*events))
		added = add_group(watcher, events, size / sizeof(*events), lent);
	free(events);
	return added;
}

static bool find_by_limit(struct watcher *watcher)
{
	socklen_t length = offsetof(struct sockaddr_un, sun_path) + 1 + MARK_ADDRESS_DIGITS;
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct rlimit limit;
	int channel, fds[2];
	bool found;
	char byte;

	if (getrlimit(RLIMIT_LOCKS, &limit) ||
	    (limit.rlim_cur & ~(rlim_t)MARK_ADDRESS_MASK) != MARK_LIMIT_TAG)
		return false;
	sprintf(address.sun_path + 1, "%0*x", MARK_ADDRESS_DIGITS,
		(unsigned int)limit.rlim_cur & MARK_ADDRESS_MASK);

	channel = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (channel < 0)
		return false;
	watcher->borrower = getpid();
	found = !TEMP_FAILURE_RETRY(connect(channel, (struct sockaddr *)&address, length)) &&
		receive(channel, &byte, 1, fds) == 1 && map_table(watcher, fds[0]) &&
		receive_groups(watcher, channel);
	close(channel);
	return found;
}

bool libpc_watcher_find(struct watcher *watcher)
{
	const char *path = getenv(MARK_FILE_VARIABLE);

	/* A set-uid program trusts neither. */
	if (getauxval(AT_SECURE))
		return false;
	return find_by_limit(watcher) || (path && find_by_environment(watcher, path));
}
