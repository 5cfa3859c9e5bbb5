// SPDX-License-Identifier: GPL-2.0
/* Static tracepoints as events. */
#include "counting.h"
#include "test.h"

#define MODULE	"trace_events_sample"

TEST(counts_each_hit_of_its_thread)
{
	int fd = open_self(RENAMES());
	int other = open_self(EVENT(tracepoint("sched", "sched_process_exec")));

	rename_self(10);
	run_child(rename_self, 100);
	CHECK_EQ(read_count(fd), 10);
	CHECK_EQ(read_count(other), 0);

	control(fd, DISABLE);
	rename_self(100);
	control(fd, ENABLE);
	switch_out(1);
	rename_self(5);
	CHECK_EQ(read_count(fd), 15);
}

TEST(counters_come_and_go_on_one_tracepoint)
{
	int first = open_self(RENAMES());
	int second = open_self(RENAMES());

	rename_self(3);
	CHECK_EQ(read_count(first), 3);
	close(first);
	rename_self(4);
	CHECK_EQ(read_count(second), 7);
	close(second);

	first = open_self(RENAMES());
	rename_self(5);
	CHECK_EQ(read_count(first), 5);
}

TEST(hits_are_in_kernel_mode)
{
	int user = open_self(RENAMES(.exclude_kernel = 1));
	int kernel = open_self(RENAMES(.exclude_user = 1));

	rename_self(3);
	CHECK_EQ(read_count(user), 0);
	CHECK_EQ(read_count(kernel), 3);
}

TEST(inherited)
{
	int fd = open_self(RENAMES(.inherit = 1));

	rename_self(1);
	run_child(rename_self, 10);
	run_thread(rename_self, 100);
	CHECK_EQ(read_count(fd), 111);
}

TEST(on_a_cpu)
{
	int fd;

	pin_to_cpu(0);
	fd = open_cpu(RENAMES(), 0);
	run_child(rename_self, 100);
	if (has_cpus(2)) {
		pin_to_cpu(1);
		rename_self(100);
	}
	/* A new kernel thread takes a name too. */
	CHECK_RANGE(read_count(fd), 100, 120);
}

TEST(sched_switch_agrees_with_context_switches)
{
	int leader = open_self(EVENT(SW(CONTEXT_SWITCHES), .disabled = 1));
	int fd = open_member(EVENT(tracepoint("sched", "sched_switch")), leader);

	control(leader, ENABLE);
	switch_out(10);
	control(leader, DISABLE);
	CHECK_GE(read_count(fd), 10);
	CHECK_EQ(read_count(fd), read_count(leader));
}

TEST(exclude_irq)
{
	__u64 timer = tracepoint("irq_vectors", "local_timer_entry");
	int all = open_self(EVENT(timer));
	int none = open_self(EVENT(timer, .exclude_irq = 1));
	int in_task = open_self(RENAMES(.exclude_irq = 1));

	pin_to_cpu(0);	/* which is never tickless */
	while (read_count(all) < 3)
		spin(LOOP);
	rename_self(3);
	CHECK_EQ(read_count(none), 0);
	CHECK_EQ(read_count(in_task), 3);
}

/* These are in tracefs, with ids, but have no tracepoint behind them. */
TEST_IF(records_of_the_tracer_are_no_events, has_file(TRACEFS "/events/ftrace/print/id"))
{
	CHECK_ERRNO(try_open_self(EVENT(tracepoint("ftrace", "print"))), ENOENT);
}

/* TRACE_MODULE is the path of trace-events-sample.ko, from samples/trace_events. */
TEST_IF(in_a_module, getenv("TRACE_MODULE"))
{
	int file = CHECK_SYS(open(getenv("TRACE_MODULE"), O_RDONLY));
	int fds[CPU_SETSIZE], nr_cpus = machine()->nr_cpus;
	__u64 config, hits = 0;

	CHECK_SYS(syscall(SYS_finit_module, file, "", 0));

	/* The first probe on this one starts a thread, which hits it once a second. */
	config = tracepoint("sample-trace", "foo_bar_with_fn");
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		fds[cpu] = open_cpu(EVENT(config), cpu);
	for (int cpu = 0; !hits; cpu = (cpu + 1) % nr_cpus) {
		usleep(10000);
		hits = read_count(fds[cpu]);
	}

	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		CHECK_ERRNO(syscall(SYS_delete_module, MODULE, O_NONBLOCK), EWOULDBLOCK);
		close(fds[cpu]);
	}
	CHECK_SYS(syscall(SYS_delete_module, MODULE, O_NONBLOCK));
	CHECK_ERRNO(try_open_self(EVENT(config)), ENOENT);
}
