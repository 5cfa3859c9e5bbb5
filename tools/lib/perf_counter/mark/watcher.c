// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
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

#include "group/call.h"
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

/* Return the channel and set @file to the table's, or return -1. */
static int connect_to_tool(int *file)
{
	socklen_t length = offsetof(struct sockaddr_un, sun_path) + 1 + MARK_ADDRESS_DIGITS;
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct rlimit limit;
	int channel, fds[2];
	char byte;

	if (getrlimit(RLIMIT_LOCKS, &limit) ||
	    (limit.rlim_cur & ~(rlim_t)MARK_ADDRESS_MASK) != MARK_LIMIT_TAG)
		return -1;
	sprintf(address.sun_path + 1, "%0*x", MARK_ADDRESS_DIGITS,
		(unsigned int)limit.rlim_cur & MARK_ADDRESS_MASK);

	channel = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (channel < 0)
		return -1;
	if (TEMP_FAILURE_RETRY(connect(channel, (struct sockaddr *)&address, length)) ||
	    receive(channel, &byte, 1, fds) != 1) {
		close(channel);
		return -1;
	}
	*file = fds[0];
	return channel;
}

/* If the program has closed the table's descriptor, this asks the tool for another. */
static int table_file(struct watcher *watcher)
{
	struct stat now;
	int channel;

	if (!fstat(watcher->file, &now) && now.st_dev == watcher->identity.st_dev &&
	    now.st_ino == watcher->identity.st_ino)
		return watcher->file;
	watcher->file = -1;
	channel = connect_to_tool(&watcher->file);
	if (channel >= 0)
		close(channel);
	return watcher->file;
}

/* Room is allocated before it is touched, so that a full disk is no SIGBUS. */
struct mark_record *libpc_watcher_add_record(struct watcher *watcher, const char *name,
					     struct mark_owner owner)
{
	size_t head = offsetof(struct mark_record, tallies[watcher->nr_events]);
	size_t size = roundup(head + strlen(name) + 1, sizeof(__u64)) + sizeof(owner);
	__u64 offset = sizeof(*watcher->table) + __sync_fetch_and_add(&watcher->table->used, size);
	int code = offset + size > MARK_TABLE_BYTES ? EFBIG :
		   posix_fallocate(table_file(watcher), offset, size);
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
	record->nr_events = watcher->nr_events;
	strcpy((char *)record + head, name);
	memcpy((char *)record + size - sizeof(owner), &owner, sizeof(owner));
	__atomic_store_n(&record->size, size, __ATOMIC_RELEASE);
	return record;
}

const struct mark_record *libpc_watcher_record_at(struct watcher *watcher, __u64 offset)
{
	const struct mark_record *record = (void *)((char *)(watcher->table + 1) + offset);
	struct stat file;

	if (offset >= __atomic_load_n(&watcher->table->used, __ATOMIC_RELAXED) ||
	    fstat(table_file(watcher), &file) ||
	    sizeof(*watcher->table) + offset >= (__u64)file.st_size)
		return NULL;
	return __atomic_load_n(&record->size, __ATOMIC_ACQUIRE) ? record : NULL;
}

static bool map_table(struct watcher *watcher, int file)
{
	if (fstat(file, &watcher->identity))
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
	libpc_own_descriptor(lent[0], watcher->borrower);
	libpc_own_descriptor(lent[1], watcher->borrower);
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

bool libpc_watcher_find(struct watcher *watcher)
{
	/* A set-uid program does not trust the limit. */
	int file, channel = getauxval(AT_SECURE) ? -1 : connect_to_tool(&file);
	bool found;

	if (channel < 0)
		return false;
	watcher->borrower = getpid();
	found = map_table(watcher, file) && receive_groups(watcher, channel);
	close(channel);
	return found;
}

void libpc_own_descriptor(int fd, pid_t tid)
{
	if (fd >= 0)
		fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){ F_OWNER_TID, tid });
}
