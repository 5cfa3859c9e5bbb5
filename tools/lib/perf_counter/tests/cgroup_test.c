// SPDX-License-Identifier: GPL-2.0
/* Groups on cgroups, in a guest with two CPUs, on either back end. */
#include <sys/stat.h>

#include "support.h"

#define ROOT		"/sys/fs/cgroup"
#define SECOND_CPU	"/sys/devices/system/cpu/cpu1/online"
#define EVENTS		"instructions:u,branches:u"

/* Each test has a cgroup of its own, with the child "x". */
static char directory[64], *const name = directory + sizeof(ROOT);

static void make_cgroup(void)
{
	snprintf(directory, sizeof(directory), ROOT "/library%d", getpid());
	CHECK_SYS(mkdir(directory, 0755));
	CHECK_SYS(chdir(directory));
	CHECK_SYS(mkdir("x", 0755));
}

static void remove_cgroup(void)
{
	CHECK_SYS(rmdir("x"));
	CHECK_SYS(rmdir(directory));
}

static struct perf_counter_group *open_on(const char *path)
{
	struct perf_counter_group *group = perf_counter_group_open_cgroup(EVENTS, path, 0, &error);

	if (!group)
		FAIL("%s", error.message);
	return group;
}

/* LOOP turns within the cgroup that has this @procs. */
static void visit(const char *procs, int cpu)
{
	int in = CHECK_SYS(open(procs, O_WRONLY)), out = open(ROOT "/cgroup.procs", O_WRONLY);
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	CHECK_SYS(sched_setaffinity(0, sizeof(set), &set));
	CHECK_SYS(write(in, "0", 1));
	spin(LOOP);
	CHECK_SYS(write(out, "0", 1));
	close(in);
	close(out);
}

static void check_loops(const struct perf_counter_group *group, int loops)
{
	struct perf_counter_values values;
	__u64 first;

	CHECK_EQ(perf_counter_group_read(group, &values), 0);
	CHECK_EQ(values.nr, 2);
	CHECK_RANGE(values.count[0], 2 * LOOP * loops, (2 * LOOP + SLACK) * loops);
	CHECK_RANGE(values.count[1], LOOP * loops, (LOOP + SLACK) * loops);
	CHECK_EQ(values.time_running, values.time_enabled);
	CHECK_EQ(perf_counter_read(group, &first), 0);
	CHECK_EQ(first, values.count[0]);
}

TEST(all_cpus_and_descendants)
{
	int lowest = CHECK_SYS(dup(0));
	struct perf_counter_group *whole, *part;

	close(lowest);
	make_cgroup();
	whole = open_on(directory);
	part = open_on(name - 1);
	CHECK_EQ(perf_counter_group_part_fd(whole, 1) < 0, is_native());
	check_loops(whole, 0);

	visit("cgroup.procs", 0);
	spin(LOOP);
	CHECK_EQ(perf_counter_group_reset(part), 0);
	visit("x/cgroup.procs", 1);
	CHECK_EQ(perf_counter_group_disable(part), 0);
	visit("cgroup.procs", 1);
	remove_cgroup();

	check_loops(whole, 3);
	check_loops(part, 1);
	CHECK_EQ(perf_counter_group_check(whole), 0);
	perf_counter_group_close(whole);
	perf_counter_group_close(part);
	for (int i = 0; i < 16; i++)
		CHECK_EQ(dup(0), lowest + i);
}

TEST(one_cpu_by_descriptor)
{
	struct perf_counter_group *group;
	int fd;

	make_cgroup();
	fd = CHECK_SYS(open(".", O_PATH));
	group = perf_counter_group_attach_cgroup(parse(EVENTS), 2, fd, 1, &error);
	CHECK(group);
	close(fd);
	visit("cgroup.procs", 0);
	visit("cgroup.procs", 1);
	visit("cgroup.procs", 1);
	check_loops(group, 2);
	remove_cgroup();
}

/* perf_events then takes the cgroup to be still running there, and adds to its time. */
TEST(after_a_close_from_within)
{
	struct perf_counter_group *group;

	make_cgroup();
	group = open_on(name);
	visit("cgroup.procs", 0);
	CHECK_EQ(write_text("cgroup.procs", "0"), 0);
	perf_counter_group_close(group);
	CHECK_EQ(write_text(ROOT "/cgroup.procs", "0"), 0);

	group = open_on(name);
	spin(LOOP);
	check_loops(group, 0);
	visit("cgroup.procs", 0);
	check_loops(group, 1);
	remove_cgroup();
}

TEST(real_turns_show)
{
	struct perf_counter_values values;
	struct perf_counter_group *group;
	struct perf_counter_event *events = parse(long_group("branches:uD", general_counters()));

	/* That takes all the registers of CPU 0, and CPU 1 has them free. */
	make_cgroup();
	set_setting("/proc/sys/kernel/nmi_watchdog", 0);
	CHECK(perf_counter_group_attach(events, general_counters(), -1, 0, &error));
	group = open_on(name);
	visit("cgroup.procs", 0);
	visit("cgroup.procs", 1);
	CHECK_EQ(perf_counter_group_read(group, &values), 0);
	CHECK_RANGE(values.count[1], LOOP, LOOP + SLACK);
	CHECK_RANGE(values.time_running, 1, values.time_enabled - 1);
	remove_cgroup();
}

static void plug_second_cpu(struct perf_counter_group *group)
{
	set_setting(SECOND_CPU, 1);
	if (!is_native()) {
		CHECK_EQ(perf_counter_group_check(group), -ENODEV);
		CHECK_EQ(perf_counter_group_enable(group), 0);
	}
	CHECK_EQ(perf_counter_group_check(group), 0);
}

TEST(cpus_that_come_and_go)
{
	struct perf_counter_group *group;

	make_cgroup();
	set_setting(SECOND_CPU, 0);
	group = open_on(name);
	plug_second_cpu(group);
	visit("cgroup.procs", 1);
	visit("cgroup.procs", 0);
	set_setting(SECOND_CPU, 0);
	check_loops(group, 2);
	plug_second_cpu(group);
	visit("cgroup.procs", 1);
	check_loops(group, 3);
	remove_cgroup();
}

static void check_descriptor(int fd, int cpu, int code, const char *words)
{
	context("%s", words);
	CHECK(!perf_counter_group_attach_cgroup(parse("faults"), 1, fd, cpu, &error));
	CHECK_SAYS(code, words);
	CHECK_EQ(errno, code);
}

TEST(refusals)
{
	int fd;

	make_cgroup();
	CHECK(!perf_counter_group_open_cgroup("cs", "nowhere", 0, &error));
	CHECK_SAYS(ENOENT, "no cgroup 'nowhere'");
	CHECK(!perf_counter_group_open_cgroup("cs", "../..", 0, &error));
	CHECK_SAYS(EBADF, "no cgroup lies at");
	CHECK(!perf_counter_group_open_cgroup("cs", "", 0, &error));
	CHECK_SAYS(EINVAL, "empty");
	CHECK(!perf_counter_group_open_cgroup("cs", name, PERF_COUNTER_THREADS, &error));
	CHECK_SAYS(EINVAL, "inherit");

	check_descriptor(-1, -1, EBADF, "not of a directory of cgroup v2");
	check_descriptor(open("/proc", O_RDONLY), -1, EBADF, "not of a directory of cgroup v2");
	check_descriptor(open("cgroup.procs", O_RDONLY), 0, EBADF, "not of a directory");
	fd = perf_counter_cgroup_open(name, NULL);
	check_descriptor(fd, 100000, EINVAL, "names no CPU");
	remove_cgroup();
	check_descriptor(fd, -1, ENOENT, "has been removed");

	become_ordinary();
	CHECK(!perf_counter_group_open_cgroup("faults", "/", 0, &error));
	CHECK_SAYS(EACCES, "a cgroup needs CAP_PERFMON");
}

/* The ring is perf_counter's, whatever the environment says. */
TEST(samples)
{
	struct perf_counter_event *event = parse("instructions:u");
	const struct perf_counter_event_header *record;
	struct perf_counter_sample sample;
	struct perf_counter_ring *ring;
	struct stat status;
	int fd, nr = 0;

	make_cgroup();
	event->hw.irq_period = LOOP / 2;
	event->hw.record_type = PERF_COUNTER_RECORD_TID | PERF_COUNTER_RECORD_CGROUP |
				PERF_COUNTER_RECORD_CALLCHAIN;
	fd = perf_counter_event_open_cgroup(event, open(".", O_PATH), -1, -1, &error);
	CHECK_GE(fd, 0);
	ring = perf_counter_ring_map(fd, 4, 0, &error);
	visit("x/cgroup.procs", 0);

	CHECK_SYS(stat("x", &status));
	for (; perf_counter_ring_next(ring, &record) > 0; nr++) {
		CHECK_EQ(perf_counter_sample_decode(record, event->hw.record_type, &sample), 0);
		CHECK_EQ(sample.cgroup, status.st_ino);
		CHECK(sample.tid == (__u32)gettid() && sample.nr_frames);
	}
	CHECK_EQ(nr, 4);
	remove_cgroup();
}

TEST(guests)
{
	/* Each name, and then exclude_guest and exclude_host. */
	static const char *const cases[][2] = {
		{ "cycles", "10" }, { "cycles:q", "10" }, { "r1c4:u", "10" }, { "cycles:kp", "10" },
		{ "cycles:k", "00" }, { "{cycles}:k", "10" }, { "cycles:kH", "10" },
		{ "cycles:G:u", "01" }, { "{cycles:G}:u", "01" }, { "{cycles:GH}:u", "00" },
		{ "cs", "00" }, { "cs:u", "00" },
	};
	struct perf_counter_event *events;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		context("%s", cases[i][0]);
		CHECK_EQ(parse(cases[i][0])->hw.exclude_guest, cases[i][1][0] - '0');
		CHECK_EQ(parse(cases[i][0])->hw.exclude_host, cases[i][1][1] - '0');
	}
	CHECK(!strcmp(parse("{cycles}:Hu")->name, "cycles:uH"));
	CHECK_EQ(perf_counter_parse("cycles:h", &events, &error), -EINVAL);
	CHECK_SAYS(EINVAL, "H (host)");

	events = parse("instructions:H");
	events->hw.exclude_host = 1;
	CHECK(!perf_counter_group_attach(events, 1, 0, -1, &error));
	CHECK_SAYS(EINVAL, "nothing to count");
}
