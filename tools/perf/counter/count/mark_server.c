// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "count/mark_server.h"
#include "target/threads.h"
#include "util/util.h"

/* Bound to no name, a socket gets five hex digits that are free. */
static bool listen_and_announce(int listener, pid_t command)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	socklen_t length = sizeof(address);
	struct rlimit limit;

	if (bind(listener, (struct sockaddr *)&address, sizeof(address.sun_family)) ||
	    getsockname(listener, (struct sockaddr *)&address, &length) ||
	    listen(listener, SOMAXCONN) || getrlimit(RLIMIT_LOCKS, &limit))
		return false;
	limit.rlim_cur = MARK_LIMIT_TAG | strtoul(address.sun_path + 1, NULL, 16);
	return !prlimit(command, RLIMIT_LOCKS, &limit, NULL);
}

void mark_server_start(struct mark_server *server, pid_t command)
{
	*server = (struct mark_server){ .listener = -1, .table = -1, .command = command };
	if (!command)
		return;
	server->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (server->listener < 0 || !listen_and_announce(server->listener, command)) {
		note("cannot watch for named regions: %m; allow sockets, and raise 'ulimit -Hx'");
		close(server->listener);
		server->listener = -1;
	}
}

static bool send_with_fds(int channel, const void *bytes, size_t size, const int *fds, size_t nr)
{
	union {
		struct cmsghdr	header;
		char		room[CMSG_SPACE(2 * sizeof(int))];
	} control = { .header = { CMSG_LEN(nr * sizeof(int)), SOL_SOCKET, SCM_RIGHTS } };
	const struct msghdr message = {
		.msg_iov = &(struct iovec){ (void *)bytes, size },
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = nr ? CMSG_SPACE(nr * sizeof(int)) : 0,
	};

	memcpy(CMSG_DATA(&control.header), fds, nr * sizeof(int));
	return sendmsg(channel, &message, MSG_NOSIGNAL) >= 0;
}

static bool send_group(int channel, const struct perf_counter_group *group, bool lend)
{
	int fds[] = { perf_counter_group_fd(group, 0), perf_counter_group_second_fd(group) };
	struct perf_counter_event events[PERF_COUNTER_MAX_MEMBERS];
	unsigned int nr = perf_counter_group_size(group);

	for (unsigned int i = 0; i < nr; i++)
		events[i] = *perf_counter_group_event(group, i);
	/* The protocol has room for two parts. The program opens a group with more by itself. */
	lend &= perf_counter_group_part_fd(group, ARRAY_SIZE(fds)) < 0;
	return send_with_fds(channel, events, nr * sizeof(*events), fds,
			     lend ? 1 + (fds[1] >= 0) : 0);
}

/* Anyone can connect to such a socket, and must not get to write our results. */
static bool is_ours(const struct mark_server *server, const struct ucred *peer)
{
	pid_t pid = peer->pid;

	if (peer->uid == geteuid())
		return true;
	while (pid && pid != server->command)
		pid = parent_of(pid);
	return pid;
}

static void answer(struct mark_server *server, const struct counters *counters, int channel)
{
	socklen_t length = sizeof(struct ucred);
	struct ucred peer;
	bool lend, sent;

	if (getsockopt(channel, SOL_SOCKET, SO_PEERCRED, &peer, &length) || !is_ours(server, &peer))
		return;
	if (server->table < 0)
		server->table = memfd_create("perf-counter regions", MFD_CLOEXEC);
	if (server->table < 0)
		die("cannot make a table for the named regions: %m");

	lend = peer.pid == server->command && !counters->start_disabled && !counters->switched;
	sent = send_with_fds(channel, "", 1, &server->table, 1);
	for (size_t i = 0; sent && i < counters->nr_instances; i++)
		sent = is_uncore(&counters->instances[i]) ||
		       send_group(channel, counters->instances[i].group, lend);
}

void mark_server_answer(struct mark_server *server, const struct counters *counters)
{
	int channel;

	while ((channel = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0) {
		answer(server, counters, channel);
		close(channel);
	}
}

/* From a copy, since a daemon may still be writing to it. */
static char *read_table(int table, struct regions *regions, size_t nr_events)
{
	struct stat status;
	char *bytes, *wrong;
	ssize_t size;

	if (fstat(table, &status))
		die("cannot read the named regions: %m");
	size = MIN(status.st_size, MARK_TABLE_BYTES);
	bytes = xcalloc(size, 1);
	if (pread(table, bytes, size, 0) < 0)
		die("cannot read the named regions: %m");
	wrong = size ? regions_parse(regions, bytes, size, nr_events) :
		       xstrdup("the program could not map their table; raise its limits");
	free(bytes);
	return wrong;
}

/* Set @marked to the places of the events that answer() sends, and return their number. */
static size_t find_marked(const struct counters *counters, size_t *marked)
{
	size_t nr = 0;

	for (size_t i = 0; i < counters->nr_instances; i++) {
		const struct instance *instance = &counters->instances[i];

		for (unsigned int j = 0; j < perf_counter_group_size(instance->group); j++)
			if (!is_uncore(instance))
				marked[nr++] = instance->events[j];
	}
	return nr;
}

bool mark_server_finish(struct mark_server *server, const struct counters *counters,
			enum outcome at_best)
{
	struct regions regions = {};
	size_t *marked, nr_marked;
	char *wrong;
	bool whole;

	if (server->listener >= 0)
		close(server->listener);
	if (server->table < 0)
		return true;
	marked = xcalloc(counters->events->nr, sizeof(*marked));
	nr_marked = find_marked(counters, marked);
	wrong = read_table(server->table, &regions, nr_marked);
	close(server->table);

	whole = !wrong;
	if (wrong)
		note("the named regions were not counted: %s", wrong);
	for (size_t i = 0; i < regions.nr; i++) {
		if (regions.list[i].unbalanced)
			note("the region '%s' lacks a begin or an end; mark both in one thread",
			     regions.list[i].name);
		whole &= !regions.list[i].unbalanced;
	}
	results_add_regions(counters->results, &regions, marked, nr_marked, at_best);
	regions_free(&regions);
	free(marked);
	free(wrong);
	return whole;
}
