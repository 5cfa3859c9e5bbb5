// SPDX-License-Identifier: GPL-2.0
/* What holds on either back end. Only software events, so that it runs on any host too. */
#include <stddef.h>
#include <linux/filter.h>
#include <linux/seccomp.h>

#include "support.h"

#define PAGES	200
#define STRAY	60	/* more than the faults of starting a thread or a process */

static bool can_count(void)
{
	struct perf_counter_group *group = perf_counter_group_open("page-faults:u", NULL);

	perf_counter_group_close(group);
	return group;
}

static void *fault(void *unused)
{
	char *pages = (char *)CHECK_SYS(mmap(NULL, PAGES * PAGE_BYTES, PROT_READ | PROT_WRITE,
					     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

	for (int i = 0; i < PAGES; i++)
		__atomic_store_n(&pages[i * PAGE_BYTES], 1, __ATOMIC_RELAXED);
	munmap(pages, PAGES * PAGE_BYTES);
	return unused;
}

static void fault_in_thread(void)
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, fault, NULL));
	CHECK(!pthread_join(thread, NULL));
}

static __u64 first_count(const struct perf_counter_group *group)
{
	uint64_t count;

	CHECK_EQ(perf_counter_read(group, &count), 0);
	return count;
}

TEST_IF(region_is_exact, can_count())
{
	struct perf_counter_group *group = open_group("page-faults:u,task-clock");
	struct perf_counter_region region;
	struct perf_counter_values values;

	fault(NULL);
	perf_counter_region_begin(&region, group);
	fault(NULL);
	perf_counter_region_end(&region);
	/* A region outlives its group. */
	perf_counter_group_close(group);
	CHECK_EQ(perf_counter_region_values(&region, PERF_COUNTER_NET, &values), 0);
	CHECK(values.nr == 2 && values.count[1] && values.time_running);
	CHECK_EQ(values.count[0], PAGES);
}

TEST_IF(threads_and_children, can_count())
{
	static const unsigned int flags[] = { 0, PERF_COUNTER_THREADS, PERF_COUNTER_CHILDREN };
	struct perf_counter_group *groups[ARRAY_SIZE(flags)];
	pid_t child;

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		groups[i] = perf_counter_group_open_with("faults:u,task-clock", flags[i], NULL);
	fault_in_thread();
	child = CHECK_SYS(fork());
	if (!child)
		_exit(!!fault(NULL));
	wait_for_success(child);
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		CHECK_RANGE(first_count(groups[i]), i * PAGES, i * PAGES + STRAY);
}

/* The read meets a thread that is still exiting, and the reset those that are gone. */
TEST_IF(read_and_reset_after_join, can_count())
{
	struct perf_counter_group *group;

	group = perf_counter_group_open_with("faults:u,task-clock", PERF_COUNTER_THREADS, NULL);
	for (int i = 0; i < 10; i++) {
		fault_in_thread();
		CHECK_RANGE(first_count(group), PAGES, PAGES + STRAY);
		CHECK_EQ(perf_counter_group_reset(group), 0);
	}
}

/* perf_events alone would count none, since they happen in kernel mode. */
TEST_IF(switches_of_user_mode, can_count())
{
	struct perf_counter_group *group = perf_counter_group_open("context-switches:u", &error);

	if (!group) {
		CHECK_SAYS(EOPNOTSUPP, "perf_event_paranoid");
		return;
	}
	usleep(20000);
	CHECK_GT(first_count(group), 0);
}

TEST_IF(insisting, can_count())
{
	struct perf_counter_group *group;

	CHECK_EQ(perf_counter_group_backend(open_group("faults")), perf_counter_backend(NULL));
	group = perf_counter_group_open_with("faults", PERF_COUNTER_ONLY_PERF_EVENTS, NULL);
	CHECK_EQ(perf_counter_group_backend(group), PERF_COUNTER_BACKEND_PERF_EVENTS);

	group = perf_counter_group_open_with("faults", PERF_COUNTER_ONLY_NATIVE, &error);
	if (access(PMU_DIR, F_OK))
		CHECK_SAYS(ENOSYS, "this kernel has no perf_counter");
	else
		CHECK_EQ(perf_counter_group_backend(group), PERF_COUNTER_BACKEND_NATIVE);

	CHECK(!perf_counter_group_open_with("faults", 1U << 20, &error));
	CHECK_SAYS(EINVAL, "unknown bit");
	setenv("PERF_COUNTER_BACKEND", "papi", 1);
	CHECK(!perf_counter_group_open("faults", &error) && errno == EINVAL);
	CHECK_SAYS(EINVAL, "PERF_COUNTER_BACKEND is 'papi'");
}

TEST_IF(group_with_an_event_of_perf_events, can_count())
{
	struct perf_counter_group *group = open_group("faults:u,alignment-faults:u");

	CHECK_EQ(perf_counter_group_backend(group), PERF_COUNTER_BACKEND_PERF_EVENTS);
	fault(NULL);
	CHECK_RANGE(first_count(group), PAGES, PAGES + STRAY);
	CHECK(!perf_counter_group_open_with("alignment-faults:u", PERF_COUNTER_ONLY_NATIVE, NULL));
	CHECK(!perf_counter_group_open("duration_time", &error));
	CHECK_SAYS(EOPNOTSUPP, "only 'perf-counter stat'");
}

/* The library looks at the kernel once, so this needs a new program. */
PROGRAM(exit_with_backend)
{
	return perf_counter_group_backend(open_group("faults:u"));
}

static int backend_under_filter(unsigned int verdict)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PERF_COUNTER_NR_OPEN, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, verdict),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	pid_t child = CHECK_SYS(fork());
	int status;

	if (!child) {
		CHECK_SYS(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
		CHECK_SYS(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
				&(struct sock_fprog){ ARRAY_SIZE(filter), filter }));
		exec_program(SELF, "exit_with_backend", 0);
	}
	CHECK_SYS(waitpid(child, &status, 0));
	CHECK(WIFEXITED(status));
	return WEXITSTATUS(status);
}

TEST_IF(seccomp_filters, can_count())
{
	CHECK_EQ(backend_under_filter(SECCOMP_RET_KILL_PROCESS), PERF_COUNTER_BACKEND_PERF_EVENTS);
	CHECK_EQ(backend_under_filter(SECCOMP_RET_TRAP), PERF_COUNTER_BACKEND_PERF_EVENTS);
	CHECK_EQ(backend_under_filter(SECCOMP_RET_ALLOW), perf_counter_backend(NULL));
}

TEST(what_perf_events_lacks)
{
	struct perf_counter_event *sampling = parse("faults:u");

	setenv("PERF_COUNTER_BACKEND", "perf_events", 1);
	CHECK(!perf_counter_group_open("task-clock:q", &error));
	CHECK_SAYS(EOPNOTSUPP, "(:q) is not offered through perf_events");
	sampling->hw.irq_period = 1;
	CHECK(!perf_counter_group_attach(sampling, 1, 0, -1, &error));
	CHECK_SAYS(EOPNOTSUPP, "sampling is not offered");
}

TEST_IF(descriptor_was_replaced, can_count())
{
	struct perf_counter_group *group;
	struct perf_counter_values values;

	group = perf_counter_group_open_with("faults:u", PERF_COUNTER_THREADS, NULL);
	CHECK_SYS(dup2(CHECK_SYS(open(SELF, O_RDONLY)), perf_counter_group_fd(group, 0)));
	CHECK_EQ(perf_counter_group_read(group, &values), -EBADF);
}
