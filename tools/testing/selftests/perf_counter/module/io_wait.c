// SPDX-License-Identifier: GPL-2.0
/* A thread that writes N to the parameter "ms" waits for I/O for at least so long. */
#include <linux/module.h>
#include <linux/sched.h>

static int wait_for_io(const char *text, const struct kernel_param *parameter)
{
	unsigned int ms;
	int err = kstrtouint(text, 10, &ms);

	if (err)
		return err;
	set_current_state(TASK_UNINTERRUPTIBLE);
	io_schedule_timeout(msecs_to_jiffies(ms) + 1);
	return 0;
}

static const struct kernel_param_ops operations = { .set = wait_for_io };
module_param_cb(ms, &operations, NULL, 0200);

MODULE_DESCRIPTION("A wait for I/O with no device, for perf_counter's selftests");
MODULE_LICENSE("GPL");
