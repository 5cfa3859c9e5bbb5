// SPDX-License-Identifier: GPL-2.0
/*
 * An exec writes a COMM record before the kernel looks at the new credentials,
 * and an MMAP record for the vDSO after that. So one that ends the counting has
 * only the first. An inherited event can have a ring only for one CPU.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/perf_event.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "count/exec_watch.h"
#include "util/util.h"

#define RING_BYTES	(64 << 10)

struct exec_ring {
	int				fd;
	struct perf_event_mmap_page	*page;
};

/* As much of a record as is looked at. */
struct record_start {
	struct perf_event_header	header;
	__u32				pid, tid;
	__u64				address, length, offset;
	char				path[8];
};

static size_t mapping_bytes(void)
{
	return getpagesize() + RING_BYTES;
}

void exec_watch_start(struct exec_watch *watch, pid_t command, bool inherit)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.inherit = inherit,
		.exclude_kernel = 1,
		.comm = 1,
		.mmap = 1,
	};
	int nr_cpus = getauxval(AT_SYSINFO_EHDR) ? sysconf(_SC_NPROCESSORS_CONF) : 0;

	*watch = (struct exec_watch){ .rings = xcalloc(nr_cpus, sizeof(*watch->rings)) };
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		struct exec_ring ring;

		ring.fd = syscall(SYS_perf_event_open, &attr, command, cpu, -1,
				  PERF_FLAG_FD_CLOEXEC);
		if (ring.fd < 0)
			continue;
		ring.page = mmap(NULL, mapping_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED,
				 ring.fd, 0);
		if (ring.page != MAP_FAILED) {
			watch->rings[watch->nr_rings++] = ring;
		} else {
			close(ring.fd);
			watch->lost = true;
		}
	}
}

void exec_watch_fds(const struct exec_watch *watch, struct pollfd *fds)
{
	for (size_t i = 0; i < watch->nr_rings; i++)
		fds[i] = (struct pollfd){ .fd = watch->rings[i].fd, .events = POLLIN };
}

static void drain_ring(struct exec_watch *watch, struct perf_event_mmap_page *page)
{
	__u64 head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), tail = page->data_tail;
	const char *data = (const char *)page + getpagesize();
	struct record_start record;

	for (; tail < head; tail += record.header.size) {
		for (size_t i = 0; i < sizeof(record); i++)
			((char *)&record)[i] = data[(tail + i) % RING_BYTES];

		if (record.header.type == PERF_RECORD_COMM)
			watch->unfinished += !!(record.header.misc & PERF_RECORD_MISC_COMM_EXEC);
		else if (record.header.type == PERF_RECORD_MMAP)
			watch->unfinished -= !strncmp(record.path, "[vdso]", sizeof(record.path));
		else if (record.header.type == PERF_RECORD_LOST)
			watch->lost = true;
	}
	__atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
}

void exec_watch_drain(struct exec_watch *watch)
{
	for (size_t i = 0; i < watch->nr_rings; i++)
		drain_ring(watch, watch->rings[i].page);
}

bool exec_watch_finish(struct exec_watch *watch)
{
	exec_watch_drain(watch);
	/* A process that outlives the command may be in the middle of its exec. */
	for (int pause = 0; watch->unfinished > 0 && pause < 10; pause++) {
		usleep(20000);
		exec_watch_drain(watch);
	}
	for (size_t i = 0; i < watch->nr_rings; i++) {
		munmap(watch->rings[i].page, mapping_bytes());
		close(watch->rings[i].fd);
	}
	free(watch->rings);

	if (watch->lost)
		note("cannot tell if a set-uid program went uncounted, for lack of ring space");
	return !watch->lost && watch->unfinished > 0;
}
