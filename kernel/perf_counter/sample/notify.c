// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>

#include "buffer/ring.h"
#include "sample/budget.h"
#include "sample/notify.h"
#include "sample/request.h"

/* Real-time signals queue, so each notification sends one, within reason. */
#define MAX_SIGNALS	256

static void wake(struct perf_counter *counter)
{
	bool spent = test_and_clear_bit(PENDING_SPENT, &counter->pending);
	int signals = min(atomic_xchg(&counter->signals, 0), MAX_SIGNALS);

	wake_up_poll(&counter->pollers, EPOLLIN | EPOLLRDNORM);
	while (signals--)
		kill_fasync(&counter->fasync, SIGIO, POLL_IN);
	if (spent)
		kill_fasync(&counter->fasync, SIGIO, POLL_HUP);
}

static void wake_work(struct irq_work *work)
{
	struct perf_counter *counter = container_of(work, struct perf_counter, wake_work);
	cycles_t start = get_cycles();

	if (test_bit(PENDING_SLOW, &counter->pending))
		mod_timer(&counter->wake_timer, jiffies + 1);
	else
		wake(counter);

	/* With enough waiters, this takes longer than the period of a clock. */
	perf_counter_note_cost(this_cpu_ptr(&perf_counter_cpus), start);
}

static void wake_timer(struct timer_list *timer)
{
	struct perf_counter *counter = from_timer(counter, timer, wake_timer);

	clear_bit(PENDING_SLOW, &counter->pending);
	/* Take the news after it can be put off no longer: see perf_counter_notify(). */
	smp_mb__after_atomic();
	wake(counter);
}

/* Any context. The thread of @inst, if it has one, is current. */
void perf_counter_notify(struct perf_counter_instance *inst, bool spent)
{
	struct perf_counter *counter = inst->counter;
	bool signals = READ_ONCE(counter->fasync);

	if (perf_counter_may_stop(inst))
		perf_counter_request(inst, USER_WORK_STOP);

	if (signals && counter->event.signal_self) {
		perf_counter_request_signal(inst, spent);
		signals = false;
	} else if (signals && spent) {
		set_bit(PENDING_SPENT, &counter->pending);
	} else if (signals) {
		atomic_inc(&counter->signals);
	}

	set_bit(PENDING_READY, &counter->pending);
	if (!wq_has_sleeper(&counter->pollers) && !signals)
		return;

	/*
	 * The interrupt that wakes the reader may pass this very tracepoint, and so
	 * call for another without end. Such news waits for a timer.
	 */
	if (inst->source == SOURCE_TRACEPOINT && !in_task() &&
	    test_and_set_bit(PENDING_SLOW, &counter->pending))
		return;
	irq_work_queue(&counter->wake_work);
}

/* Nothing is left to count. May sleep. */
void perf_counter_notify_end(struct perf_counter *counter)
{
	set_bit(PENDING_ENDED, &counter->pending);
	wake_up_poll(&counter->pollers, EPOLLHUP);
}

/*
 * A notification is reported once, and then for as long as its records are unread
 * or a thread is waiting because of it: epoll looks more than once.
 */
__poll_t perf_counter_poll(struct file *file, struct poll_table_struct *wait)
{
	struct perf_counter *counter = file->private_data;
	__poll_t events = 0;
	bool pending;

	poll_wait(file, &counter->pollers, wait);
	/* Pairs with wq_has_sleeper() in perf_counter_notify(). */
	smp_mb();

	pending = test_and_clear_bit(PENDING_READY, &counter->pending);
	if (perf_counter_ring_unread(&counter->ring, pending) || pending ||
	    test_bit(PENDING_STOPPED, &counter->pending))
		events |= EPOLLIN | EPOLLRDNORM;
	if (test_bit(PENDING_ENDED, &counter->pending))
		events |= EPOLLHUP;
	return events;
}

void perf_counter_notify_init(struct perf_counter *counter)
{
	init_waitqueue_head(&counter->pollers);
	init_waitqueue_head(&counter->stopped);
	init_irq_work(&counter->wake_work, wake_work);
	if (counter->original.source == SOURCE_TRACEPOINT)
		timer_setup(&counter->wake_timer, wake_timer, 0);
}

/* No counter of @counter is left to bring news. */
void perf_counter_notify_close(struct perf_counter *counter)
{
	irq_work_sync(&counter->wake_work);
	if (counter->original.source == SOURCE_TRACEPOINT)
		timer_shutdown_sync(&counter->wake_timer);
	if (counter->event.block)
		perf_counter_restart(counter);
}
