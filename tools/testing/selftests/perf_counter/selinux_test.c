// SPDX-License-Identifier: GPL-2.0
/*
 * The security module's check, against SELinux. This replaces the machine's
 * policy, so it runs only if SELINUX_POLICY names what secilc made of selinux.cil.
 */
#include "counting.h"
#include "test.h"

#define SELINUXFS	"/sys/fs/selinux"

#define TEST_POLICY(id)	TEST_IF(id, getenv("SELINUX_POLICY"))

static void load_policy(void)
{
	char policy[PAGE_BYTES];
	int from = CHECK_SYS(open(getenv("SELINUX_POLICY"), O_RDONLY)), to;
	ssize_t size = CHECK_SYS(read(from, policy, sizeof(policy)));

	mount_once("selinuxfs", SELINUXFS);
	to = CHECK_SYS(open(SELINUXFS "/load", O_WRONLY));
	CHECK_SYS(write(to, policy, size));
	if (!read_number(SELINUXFS "/enforce"))
		CHECK_SYS(write_text(SELINUXFS "/enforce", "1"));
}

static void enter(const char *label)
{
	load_policy();
	CHECK_SYS(write_text("/proc/self/attr/current", label));
}

static void check_counts(struct perf_counter_hw_event *faults)
{
	int fd = open_self(faults);

	touch_pages(10);
	CHECK_GE(read_count(fd), 10);
}

TEST_POLICY(all_is_allowed_that_the_policy_allows)
{
	enter("u:r:anything");
	open_cpu(RENAMES(), 0);
	become_user(ORDINARY_UID);
	check_counts(FAULTS());

	/* A policy cannot give what the paranoid level withholds. */
	CHECK_ERRNO(try_open_self(EVENT(SW(PAGE_FAULTS))), EACCES);
}

TEST_POLICY(any_counter_needs_open)
{
	int leader = open_self(FAULTS());

	enter("u:r:no_open");
	CHECK_SELF_REFUSED(FAULTS(), EACCES, SECURITY_MODULE);
	become_user(ORDINARY_UID);
	CHECK_ERRNO(try_open_self(FAULTS()), EACCES);
	CHECK_ERRNO(try_open_self(INSTRUCTIONS()), EACCES);
	CHECK_ERRNO(try_open(FAULTS(), 0, -1, leader), EACCES);
}

TEST_POLICY(kernel_mode_needs_kernel)
{
	set_setting(PARANOID, 1);
	enter("u:r:no_kernel");
	CHECK_ERRNO(try_open_self(EVENT(SW(PAGE_FAULTS))), EACCES);
	become_user(ORDINARY_UID);
	CHECK_ERRNO(try_open_self(EVENT(SW(PAGE_FAULTS))), EACCES);
	check_counts(FAULTS());
}

TEST_POLICY(a_whole_cpu_needs_cpu)
{
	enter("u:r:no_cpu");
	CHECK_ERRNO(try_open(FAULTS(), -1, 0, -1), EACCES);
	open_counter(RENAMES(), 0, 0, -1);
}

TEST_POLICY(a_tracepoint_needs_tracepoint)
{
	enter("u:r:no_tracepoint");
	CHECK_ERRNO(try_open_self(RENAMES()), EACCES);
	open_cpu(EVENT(SW(PAGE_FAULTS)), 0);
}

TEST_POLICY(reading_and_mapping_need_read)
{
	int fd;

	enter("u:r:anything");
	fd = open_self(FAULTS());
	CHECK_SYS(write_text("/proc/self/attr/current", "u:r:no_read"));
	CHECK_ERRNO(read(fd, &(__u64){ 0 }, sizeof(__u64)), EACCES);
	CHECK_ERRNO(mmap(NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, fd, 0), EACCES);
	control(fd, DISABLE);
}

TEST_POLICY(an_ioctl_needs_write)
{
	int fd;

	enter("u:r:anything");
	fd = open_self(FAULTS());
	CHECK_SYS(write_text("/proc/self/attr/current", "u:r:no_write"));
	CHECK_ERRNO(ioctl(fd, PERF_COUNTER_IOC_DISABLE), EACCES);
	touch_pages(10);
	CHECK_ERRNO(ioctl(fd, PERF_COUNTER_IOC_RESET), EACCES);
	CHECK_GE(read_count(fd), 10);
}

/* The right is to the opener's counters, as it is to their perf events. */
TEST_POLICY(a_counter_bears_its_openers_label)
{
	int fd;

	enter("u:r:anything");
	fd = open_self(FAULTS());
	CHECK_SYS(write_text("/proc/self/attr/current", "u:r:no_cpu"));
	CHECK_ERRNO(read(fd, &(__u64){ 0 }, sizeof(__u64)), EACCES);
	check_counts(FAULTS());
}
