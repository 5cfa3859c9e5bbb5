// SPDX-License-Identifier: GPL-2.0
/* Make requests of the emulator, and wait for what it cannot do at once. */
#include <linux/dcache.h>
#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/sched/signal.h>
#include <linux/suspend.h>
#include <linux/timekeeping.h>

#include "vmhost.h"

bool vmhost_repeatable __read_mostly;

static wait_queue_head_t queues[VMHOST_QUEUES];
static DECLARE_WAIT_QUEUE_HEAD(paused);

/* This does not sleep. */
s64 vmhost_call(struct vmhost_request *request)
{
	struct timespec64 now;

	ktime_get_coarse_real_ts64(&now);
	request->now = vmhost_time(now);
	asm volatile("outl %%eax, %%dx" : : "d" (VMHOST_REQUEST_PORT), "c" (request) : "memory");
	return request->result;
}

/* Each inode in the cache holds a descriptor of the emulator's, which may run out of them. */
int vmhost_call_for_handle(struct super_block *sb, struct vmhost_request *request)
{
	if (vmhost_call(request) == -EMFILE) {
		shrink_dcache_sb(sb);
		vmhost_call(request);
	}
	return request->result == -EMFILE ? -ENFILE : request->result;
}

void vmhost_close(int handle, const void *owner)
{
	struct vmhost_request request = {
		.op = VMHOST_CLOSE, .handle = handle, .owner = (unsigned long)owner,
	};

	vmhost_call(&request);
}

/* Where to wait for a stream. Others share the queue. */
wait_queue_head_t *vmhost_queue(int handle)
{
	return &queues[VMHOST_QUEUE(handle)];
}

/* Sleep before asking again for something that the host gives no news of. */
int vmhost_pause(void)
{
	DEFINE_WAIT(wait);

	prepare_to_wait(&paused, &wait, TASK_INTERRUPTIBLE);
	schedule_timeout(msecs_to_jiffies(VMHOST_RETRY_MS));
	finish_wait(&paused, &wait);
	return signal_pending(current) ? -ERESTARTSYS : 0;
}

void vmhost_end_pauses(void)
{
	wake_up_interruptible_all(&paused);
}

static irqreturn_t pass_on_news(int irq, void *unused)
{
	unsigned long news = inl(VMHOST_NEWS_PORT);
	unsigned int queue;

	for_each_set_bit(queue, &news, VMHOST_QUEUES)
		wake_up_interruptible_all(&queues[queue]);
	return IRQ_HANDLED;
}

/* An interrupt that comes while the machine is suspended is lost. */
static int catch_up(struct notifier_block *block, unsigned long event, void *unused)
{
	if (event == PM_POST_SUSPEND)
		pass_on_news(VMHOST_IRQ, NULL);
	return NOTIFY_OK;
}

static struct notifier_block resume_notifier = { .notifier_call = catch_up };

/* Return: -ENODEV on any other machine, and on an emulator of another release. */
int vmhost_connect(void)
{
	int err;

	if (inl(VMHOST_REQUEST_PORT) != VMHOST_VERSION)
		return -ENODEV;
	for (int i = 0; i < VMHOST_QUEUES; i++)
		init_waitqueue_head(&queues[i]);
	err = request_irq(VMHOST_IRQ, pass_on_news, 0, "vmhost", NULL);
	if (!err)
		register_pm_notifier(&resume_notifier);
	return err;
}
