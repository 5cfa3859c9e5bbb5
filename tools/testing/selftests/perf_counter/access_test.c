// SPDX-License-Identifier: GPL-2.0
/* Who may count what, and how much. Each test starts as root and gives that up. */
#include <sys/mount.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <linux/capability.h>

#include "cgroups.h"
#include "counting.h"
#include "test.h"

#define COPY		"/dev/shm/copy"
#define PAGES		300

static __u64 any_event(void)
{
	return has_pmu() ? HW(INSTRUCTIONS) : SW(PAGE_FAULTS);
}

static void become(unsigned long uid)
{
	become_user(uid);
}

static struct worker start_worker_as(uid_t uid)
{
	struct worker worker = start_worker();

	worker_run(&worker, become, uid);
	return worker;
}

static void check_refused_at_any_level(__u64 a_tracepoint)
{
	CHECK_ERRNO(try_open(USER_EVENT(any_event()), -1, 0, -1), EACCES);
	CHECK_ERRNO(try_open_self(USER_EVENT(a_tracepoint)), EACCES);
	CHECK_ERRNO(try_open_self(USER_EVENT(any_event(), .irq_period = LOOP, .nmi = 1)), EACCES);
	CHECK_ERRNO(try_open_self(USER_EVENT(any_event(), .nmi = 1)), EACCES);
}

TEST(level_1_allows_kernel_mode)
{
	__u64 a_tracepoint = tracepoint("sched", "sched_switch");
	int fd;

	set_setting(PARANOID, 1);
	become_user(ORDINARY_UID);
	fd = open_self(EVENT(any_event(), .exclude_user = 1));
	if (has_pmu())
		CHECK_GT(read_count(fd), 0);
	open_self(EVENT(any_event()));
	check_refused_at_any_level(a_tracepoint);
}

TEST(level_2_is_the_default_and_allows_user_mode)
{
	__u64 a_tracepoint = tracepoint("sched", "sched_switch");
	int switches;

	CHECK_EQ(read_number(PARANOID), 2);
	become_user(ORDINARY_UID);
	CHECK_ERRNO(try_open_self(EVENT(any_event())), EACCES);
	CHECK_ERRNO(try_open_self(EVENT(any_event(), .exclude_user = 1)), EACCES);
	CHECK_ERRNO(try_open_self(EVENT(SW(TASK_CLOCK))), EACCES);
	check_refused_at_any_level(a_tracepoint);

	switches = open_self(USER_EVENT(SW(CONTEXT_SWITCHES)));
	CHECK_ERRNO(try_open(EVENT(any_event()), 0, -1, switches), EACCES);
	switch_out(3);
	CHECK_GE(read_count(switches), 3);
	if (has_pmu())
		check_counts_loop(open_self(INSTRUCTIONS()));
	open_counter(FAULTS(), 0, 0, -1);
}

TEST(level_3_allows_nothing)
{
	__u64 a_tracepoint = tracepoint("sched", "sched_switch");

	set_setting(PARANOID, 3);
	become_user(ORDINARY_UID);
	CHECK_ERRNO(try_open_self(USER_EVENT(any_event())), EACCES);
	CHECK_ERRNO(try_open_self(FAULTS()), EACCES);
	check_refused_at_any_level(a_tracepoint);
}

static void check_ordinary_open(unsigned long allowed)
{
	become_user(ORDINARY_UID);
	if (allowed)
		open_self(FAULTS());
	else
		CHECK_SELF_REFUSED(FAULTS(), EACCES, PARANOID);
}

TEST(level_is_no_laxer_than_that_of_perf_events_until_it_is_set)
{
	set_setting(PARANOID, 2);
	CHECK_SYS(write_text(PARANOID, "default\n"));
	for (int level = 4; level >= -1; level--) {
		context("perf_event_paranoid = %d", level);
		set_setting("/proc/sys/kernel/perf_event_paranoid", level);
		CHECK_EQ(read_number(PARANOID), level >= 3 ? 3 : 2);
		run_child(check_ordinary_open, level < 3);
	}

	set_setting("/proc/sys/kernel/perf_event_paranoid", 3);
	CHECK_ERRNO(write_text(PARANOID, "0"), EINVAL);
	run_child(check_ordinary_open, false);
	set_setting(PARANOID, 2);
	run_child(check_ordinary_open, true);
}

TEST(only_root_sets_a_level_and_only_a_real_one)
{
	CHECK_ERRNO(write_text(PARANOID, "0"), EINVAL);
	CHECK_ERRNO(write_text(PARANOID, "4"), EINVAL);
	become_user(ORDINARY_UID);
	CHECK_ERRNO(write_text(PARANOID, "1"), EACCES);
}

static void check_capability(unsigned long capability)
{
	__u64 a_tracepoint = tracepoint("sched", "sched_switch");
	pid_t root = getppid();

	become_user_with(ORDINARY_UID, 1ULL << capability);
	open_self(EVENT(any_event(), .irq_period = 1ULL << 30, .nmi = 1));
	open_self(EVENT(a_tracepoint));
	open_cpu(EVENT(any_event()), 0);
	open_thread(EVENT(any_event()), root);

	/* Stopping a thread takes the right to attach to it. */
	CHECK_ERRNO(try_open(FAULTS(.irq_period = 1ULL << 30, .block = 1), root, -1, -1), EACCES);
}

TEST(either_capability_is_enough)
{
	set_setting(PARANOID, 3);
	run_child(check_capability, CAP_PERFMON);
	run_child(check_capability, CAP_SYS_ADMIN);
}

static void become_undumpable(unsigned long unused __maybe_unused)
{
	CHECK_SYS(prctl(PR_SET_DUMPABLE, 0));
}

TEST(only_threads_that_may_be_traced)
{
	struct worker own = start_worker_as(ORDINARY_UID), foreign = start_worker_as(OTHER_UID);
	struct worker root = start_worker();
	int fd;

	set_setting(PARANOID, 1);
	become_user(ORDINARY_UID);
	CHECK_ERRNO(try_open(FAULTS(), foreign.pid, -1, -1), EACCES);
	CHECK_ERRNO(try_open(FAULTS(), root.pid, -1, -1), EACCES);

	fd = open_thread(FAULTS(), own.pid);
	worker_run(&own, (void *)touch_pages, PAGES);
	CHECK_GE(read_count(fd), PAGES);
	close(open_thread(FAULTS(.irq_period = 1ULL << 30, .block = 1), own.pid));

	worker_run(&own, become_undumpable, 0);
	CHECK_ERRNO(try_open(FAULTS(), own.pid, -1, -1), EACCES);
	CHECK_ERRNO(try_open(FAULTS(), own.pid, -1, fd), EACCES);
}

static void be_init(unsigned long outer_pid)
{
	int fd = open_thread(FAULTS(), 1);

	touch_pages(PAGES);
	CHECK_GE(read_count(fd), PAGES);
	CHECK_ERRNO(try_open(FAULTS(), outer_pid, -1, -1), ESRCH);
}

TEST(pids_are_in_the_callers_namespace)
{
	become_user(ORDINARY_UID);
	CHECK_SYS(unshare(CLONE_NEWUSER | CLONE_NEWPID));
	run_child(be_init, getpid());
}

TEST(a_user_namespace_gives_no_privilege)
{
	__u64 a_tracepoint = tracepoint("sched", "sched_switch");

	become_user(ORDINARY_UID);
	CHECK_SYS(unshare(CLONE_NEWUSER));
	CHECK_ERRNO(try_open_self(EVENT(any_event())), EACCES);
	check_refused_at_any_level(a_tracepoint);
}

/* Make COPY, of this program and owned by root, where only this test sees it. */
static void install_copy(mode_t mode)
{
	int from = CHECK_SYS(open(SELF, O_RDONLY)), to;

	CHECK_SYS(unshare(CLONE_NEWNS));
	CHECK_SYS(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	CHECK_SYS(mount("tmpfs", "/dev/shm", "tmpfs", 0, NULL));
	to = CHECK_SYS(open(COPY, O_WRONLY | O_CREAT, 0700));
	while (CHECK_SYS(sendfile(to, from, NULL, 1 << 30)))
		;
	CHECK_SYS(fchmod(to, mode));
	close(to);
}

PROGRAM(touch_pages)
{
	touch_pages(arg);
	run_child((void *)touch_pages, arg);
	return 0;
}

static void exec_copy(unsigned long pages)
{
	exec_program(COPY, "touch_pages", pages);
}

/* What an ordinary user's counters see of COPY: on the thread, and inherited by it. */
static __u64 faults_seen_of_copy(void)
{
	struct worker worker = start_worker_as(ORDINARY_UID);
	int privileged = open_thread(FAULTS(.inherit = 1), worker.pid), direct, member, inherited;
	__u64 seen, flags;

	become_user(ORDINARY_UID);
	direct = open_thread(FAULTS(.inherit = 1, .disabled = 1, .enable_on_exec = 1), worker.pid);
	member = open_counter(USER_EVENT(any_event(), .inherit = 1), worker.pid, -1, direct);
	worker_begin(&worker, exec_copy, PAGES);
	wait_child(worker.pid);
	CHECK_GE(read_count(privileged), 2 * PAGES);

	inherited = open_self(FAULTS(.inherit = 1));
	run_child(exec_copy, PAGES);
	seen = read_count(direct) + read_count(inherited);

	control(inherited, RESET);

	/* What went uncounted is told of, and a RESET does not hide it. */
	flags = seen < PAGES ? PERF_COUNTER_STATUS_REVOKED : 0;
	CHECK_EQ(read_status(direct).flags, flags);
	CHECK_EQ(read_status(member).flags, flags);
	CHECK_EQ(read_status(inherited).flags, flags);
	CHECK_EQ(read_status(privileged).flags, 0);

	/* The original is none the worse for losing a copy. */
	touch_pages(PAGES);
	CHECK_GE(read_count(inherited), PAGES);
	return seen;
}

TEST(plain_exec_keeps_counters)
{
	install_copy(0755);
	CHECK_GE(faults_seen_of_copy(), 4 * PAGES);
}

TEST(set_uid_exec_detaches)
{
	install_copy(S_ISUID | 0755);
	CHECK_LT(faults_seen_of_copy(), PAGES);
}

TEST(set_gid_exec_detaches)
{
	install_copy(S_ISGID | 0755);
	CHECK_LT(faults_seen_of_copy(), PAGES);
}

TEST(exec_with_file_capabilities_detaches)
{
	const struct vfs_cap_data caps = {
		.magic_etc = VFS_CAP_REVISION_2 | VFS_CAP_FLAGS_EFFECTIVE,
		.data[0].permitted = CAP_TO_MASK(CAP_NET_RAW),
	};

	install_copy(0755);
	CHECK_SYS(setxattr(COPY, "security.capability", &caps, XATTR_CAPS_SZ_2, 0));
	CHECK_LT(faults_seen_of_copy(), PAGES);
}

TEST_IF(open_does_not_race_with_set_uid_exec, has_cpus(2))
{
	install_copy(S_ISUID | 0755);
	become_user(ORDINARY_UID);

	for (int round = 0; round < (thorough() ? 10 : 2); round++) {
		struct worker worker = start_worker();
		int last = open_thread(FAULTS(), worker.pid), fd;

		pin_to_cpu(0);
		pin_thread(worker.pid, 1);
		worker_begin(&worker, exec_copy, PAGES);
		while ((fd = try_open(FAULTS(), worker.pid, -1, -1)) >= 0) {
			close(last);
			last = fd;
		}
		CHECK(errno == EACCES || errno == ESRCH);

		control(last, ENABLE);
		wait_child(worker.pid);
		CHECK_LT(read_count(last), PAGES);
	}
}

static void hide_faults(unsigned long pages)
{
	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_DISABLE));
	touch_pages(pages);
}

static void hide_faults_in_a_child(unsigned long pages)
{
	run_child(hide_faults, pages);
}

TEST(prctl_cannot_hide_from_root)
{
	struct worker worker = start_worker_as(ORDINARY_UID);
	int by_root = open_thread(FAULTS(.inherit = 1), worker.pid), by_self;

	become_user_with(ORDINARY_UID, 1ULL << CAP_PERFMON);
	by_self = open_thread(FAULTS(.inherit = 1), worker.pid);

	worker_run(&worker, hide_faults_in_a_child, PAGES);
	worker_run(&worker, hide_faults, PAGES);
	CHECK_GE(read_count(by_root), 2 * PAGES);
	CHECK_LT(read_count(by_self), PAGES);
}

TEST(members_of_a_group_are_limited)
{
	int leader;

	become_user(ORDINARY_UID);
	leader = open_self(FAULTS());
	for (int i = 1; i < PERF_COUNTER_MAX_MEMBERS; i++)
		open_member(FAULTS(), leader);
	CHECK_ERRNO(try_open(FAULTS(), 0, -1, leader), ENOSPC);
	close(leader + 1);
	open_member(FAULTS(), leader);
}

static void check_limit(pid_t pid, int cpu)
{
	int fd = -1;

	for (int i = 0; i < PERF_COUNTER_MAX_COUNTERS; i++)
		fd = open_counter(FAULTS(.disabled = 1), pid, cpu, -1);
	CHECK_ERRNO(try_open(FAULTS(), pid, cpu, -1), ENOSPC);
	CHECK_ERRNO(try_open(FAULTS(), pid, cpu, fd), ENOSPC);
	close(fd);
	open_counter(FAULTS(), pid, cpu, -1);
}

TEST_IF(counters_on_a_thread_are_limited, thorough())
{
	allow_descriptors(2 * PERF_COUNTER_MAX_COUNTERS);
	become_user(ORDINARY_UID);
	check_limit(0, -1);
}

static void fill_own_thread(unsigned long unused __maybe_unused)
{
	become_user(ORDINARY_UID);
	check_limit(0, -1);
}

TEST_IF(full_thread_has_room_for_root, thorough())
{
	struct worker worker;
	int fd, attached;

	allow_descriptors(2 * PERF_COUNTER_MAX_COUNTERS);
	worker = start_worker();
	worker_run(&worker, fill_own_thread, 0);
	fd = open_thread(RENAMES(), worker.pid);
	attached = open_self(RENAMES(.inherit = 1));
	control_arg(attached, ATTACH, worker.pid);
	worker_run(&worker, rename_self, 7);
	CHECK_EQ(read_count(fd), 7);
	CHECK_EQ(read_count(attached), 7);
}

TEST_IF(counters_on_a_cpu_are_limited, thorough())
{
	allow_descriptors(2 * PERF_COUNTER_MAX_COUNTERS);
	become_user_with(ORDINARY_UID, 1ULL << CAP_PERFMON);
	pin_to_cpu(0);
	check_limit(-1, 0);
}

static void die_with_parent(unsigned long unused __maybe_unused)
{
	CHECK_SYS(prctl(PR_SET_PDEATHSIG, SIGKILL));
}

/* Copies have no file, so all that they add is memory of ours. */
static long long charge_for_children(int nr)
{
	long long charge = -read_number(TOP_CGROUP "/memory.current");

	while (nr--) {
		struct worker worker = start_worker();

		worker_run(&worker, die_with_parent, 0);
	}
	return charge + read_number(TOP_CGROUP "/memory.current");
}

static void check_charge(unsigned long nr)
{
	long long plain, before;

	become_user(ORDINARY_UID);
	plain = charge_for_children(16);
	before = read_number(TOP_CGROUP "/memory.current");
	for (unsigned long i = 0; i < nr; i++)
		open_self(FAULTS(.inherit = 1, .disabled = 1));
	CHECK_GE(read_number(TOP_CGROUP "/memory.current") - before, nr * 128);
	CHECK_GE(charge_for_children(16) - plain, 16 * nr * 128);
}

TEST_IF(memory_is_charged_to_the_cgroup, thorough())
{
	CHECK_SYS(prctl(PR_SET_CHILD_SUBREAPER, 1));
	pin_to_cpu(0);
	move_to_cgroup(top_cgroup(), 0);
	CHECK_SYS(write_text(CGROUP_MOUNT "/cgroup.subtree_control", "+memory"));
	run_child(check_charge, 500);
	while (wait(NULL) > 0)
		;
}
