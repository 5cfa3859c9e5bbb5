// SPDX-License-Identifier: GPL-2.0
#include "peer.h"
#include "records.h"

#define RING_PAGES	8
#define PMUS		"/sys/bus/event_source/devices/"

static bool is_efficiency_core(int cpu)
{
	char list[256], *rest = list;

	if (!read_text(PMU_DIR "efficiency/cpus", list, sizeof(list)))
		return false;
	while (rest && *rest) {
		char *end, *range = strsep(&rest, ",");
		int first = strtol(range, &end, 10), last = *end == '-' ? atoi(end + 1) : first;

		if (cpu >= first && cpu <= last)
			return true;
	}
	return false;
}

int general_counters_here(void)
{
	if (!has_file(PMU_DIR "performance"))
		return machine()->general_counters;
	if (is_efficiency_core(sched_getcpu()))
		return read_number(PMU_DIR "efficiency/counters") -
		       read_number(PMU_DIR "efficiency/fixed_counters");
	return read_number(PMU_DIR "performance/counters") -
	       read_number(PMU_DIR "performance/fixed_counters");
}

void pin_to_smallest_core(void)
{
	char cpus[256];

	pin_to_cpu(read_text(PMU_DIR "efficiency/cpus", cpus, sizeof(cpus)) ? atoi(cpus) : 0);
}

void check_no_thread_counts(void)
{
	close(open_cpu(EVENT(HW(INSTRUCTIONS), .sole_owner = 1), 0));
}

int open_peer(struct perf_event_attr *attr, pid_t pid, int cpu, int leader)
{
	struct perf_event_attr full = *attr;

	full.size = sizeof(full);
	if (full.type == PERF_TYPE_HARDWARE && is_efficiency_core(cpu < 0 ? sched_getcpu() : cpu))
		full.config |= read_number(PMUS "cpu_atom/type") << PERF_PMU_TYPE_SHIFT;
	return CHECK_SYS(syscall(SYS_perf_event_open, &full, pid, cpu, leader, 0));
}

int open_peer_group(pid_t pid, int cpu, int size, bool pinned)
{
	const __u64 format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
			     PERF_FORMAT_TOTAL_TIME_RUNNING;
	int leader = open_peer(PEER(BRANCH_INSTRUCTIONS, .pinned = pinned, .disabled = 1,
				    .read_format = format), pid, cpu, -1);

	for (int i = 1; i < size; i++)
		CHECK_EQ(open_peer(PEER(BRANCH_INSTRUCTIONS), pid, cpu, leader), leader + i);
	control(leader, ENABLE);
	return leader;
}

/* It lowers its own rate when its handler seems slow, as one does under emulation. */
void stop_throttling_peer(void)
{
	set_setting("/proc/sys/kernel/perf_event_max_sample_rate", 1000000);
	set_setting("/proc/sys/kernel/perf_cpu_time_max_percent", 0);
}

struct peer_ring open_peer_ring(struct perf_event_attr *attr)
{
	struct peer_ring ring;

	attr->sample_type = PERF_SAMPLE_IP;
	ring.fd = open_peer(attr, 0, -1, -1);
	ring.page = (void *)CHECK_SYS(mmap(NULL, (1 + RING_PAGES) * PAGE_BYTES, READ_WRITE,
					   MAP_SHARED, ring.fd, 0));
	return ring;
}

__u64 close_peer_ring(struct peer_ring ring, const void *start, const void *end)
{
	const struct {
		struct perf_event_header header;
		__u64 ip;
	} *samples = (void *)ring.page + PAGE_BYTES;
	__u64 nr = __atomic_load_n(&ring.page->data_head, __ATOMIC_ACQUIRE) / sizeof(*samples);

	for (__u64 i = 0; i < nr; i++) {
		int mode = samples[i].header.misc & PERF_RECORD_MISC_CPUMODE_MASK;

		CHECK_EQ(samples[i].header.type, PERF_RECORD_SAMPLE);
		/* Its NMI may skid into an interrupt's handler. */
		if (!getenv("SKID") || mode == PERF_RECORD_MISC_USER)
			CHECK(lies_in(samples[i].ip, start, end));
	}
	CHECK_SYS(munmap(ring.page, (1 + RING_PAGES) * PAGE_BYTES));
	close(ring.fd);
	return nr;
}

long long interrupts_on(const char *name, int cpu)
{
	char text[16384], *at;
	long long count = 0;

	CHECK(read_text("/proc/interrupts", text, sizeof(text)));
	at = strstr(text, name);
	CHECK(at);
	for (at += strlen(name) + strlen(":"); cpu >= 0; cpu--)
		count = strtoll(at, &at, 10);
	return count;
}
