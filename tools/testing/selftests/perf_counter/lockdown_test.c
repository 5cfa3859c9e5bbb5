// SPDX-License-Identifier: GPL-2.0
/* Kernel lockdown. It lasts until the next boot, so this program is run last. */
#include "helpers.h"
#include "test.h"

#define SECURITYFS	"/sys/kernel/security"

#define SAMPLED(...)	EVENT(SW(TASK_CLOCK), .irq_period = 1000000000, \
			      .record_type = PERF_COUNTER_RECORD_IP, __VA_ARGS__)

static void lock_down(const char *level)
{
	mount_once("securityfs", SECURITYFS);
	CHECK_SYS(write_text(SECURITYFS "/lockdown", level));
}

static void check_as(unsigned long uid)
{
	if (uid)
		become_user(uid);
	CHECK_SELF_REFUSED(SAMPLED(), EACCES, LOCKDOWN);
	CHECK_ERRNO(try_open_self(SAMPLED(.exclude_user = 1)), EACCES);
	open_self(SAMPLED(.exclude_kernel = 1));
	open_self(EVENT(SW(TASK_CLOCK)));
}

TEST(refuses_only_kernel_mode_sampling)
{
	set_setting(PARANOID, 1);
	lock_down("integrity");
	open_self(SAMPLED());

	lock_down("confidentiality");
	run_child(check_as, 0);
	run_child(check_as, ORDINARY_UID);
	CHECK_ERRNO(try_open(SAMPLED(), -1, 0, -1), EACCES);
}
