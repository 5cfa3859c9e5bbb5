// SPDX-License-Identifier: GPL-2.0
/*
 * Telling the reader: poll() and signals. An overflow may come in an NMI or under
 * any lock, so it only leaves news, and irq_work does the waking.
 */
#include <linux/fs.h>
#include <linux/poll.h>

#include "internal.h"

/* Real-time signals queue, so each notification sends one, within reason. */
#define MAX_SIGNALS	256

static void wake(struct perf_counter_desc *desc)
{
	bool spent = test_and_clear_bit(NEWS_SPENT, &desc->news);
	int signals = min(atomic_xchg(&desc->signals, 0), MAX_SIGNALS);

	wake_up_poll(&desc->pollers, EPOLLIN | EPOLLRDNORM);
	while (signals--)
		kill_fasync(&desc->fasync, SIGIO, POLL_IN);
	if (spent)
		kill_fasync(&desc->fasync, SIGIO, POLL_HUP);
}

static void wake_work(struct irq_work *work)
{
	struct perf_counter_desc *desc = container_of(work, struct perf_counter_desc, wake_work);
	cycles_t start = get_cycles();

	if (test_bit(NEWS_SLOW, &desc->news))
		mod_timer(&desc->wake_timer, jiffies + 1);
	else
		wake(desc);

	/* With enough waiters, this takes longer than the period of a clock. */
	perf_counter_note_cost(this_cpu_ptr(&perf_counter_cpus), start);
}

static void wake_timer(struct timer_list *timer)
{
	struct perf_counter_desc *desc = from_timer(desc, timer, wake_timer);

	clear_bit(NEWS_SLOW, &desc->news);
	/* Take the news after it can be put off no longer: see perf_counter_notify(). */
	smp_mb__after_atomic();
	wake(desc);
}

/* Any context. The thread of @counter, if it has one, is current. */
void perf_counter_notify(struct perf_counter *counter, bool spent)
{
	struct perf_counter_desc *desc = counter->desc;
	bool signals = READ_ONCE(desc->fasync);

	if (perf_counter_may_stop(counter))
		perf_counter_ask(counter, ERRAND_STOP);

	if (signals && desc->event.signal_self) {
		perf_counter_ask_signal(counter, spent);
		signals = false;
	} else if (signals && spent) {
		set_bit(NEWS_SPENT, &desc->news);
	} else if (signals) {
		atomic_inc(&desc->signals);
	}

	set_bit(NEWS_READY, &desc->news);
	if (!wq_has_sleeper(&desc->pollers) && !signals)
		return;

	/*
	 * The interrupt that wakes the reader may pass this very tracepoint, and so
	 * call for another without end. Such news waits for a timer.
	 */
	if (counter->source == SOURCE_TRACEPOINT && !in_task() &&
	    test_and_set_bit(NEWS_SLOW, &desc->news))
		return;
	irq_work_queue(&desc->wake_work);
}

/* Nothing is left to count. May sleep. */
void perf_counter_notify_end(struct perf_counter_desc *desc)
{
	set_bit(NEWS_ENDED, &desc->news);
	wake_up_poll(&desc->pollers, EPOLLHUP);
}

/*
 * A notification is reported once, and then for as long as its records are unread
 * or a thread is waiting because of it: epoll looks more than once.
 */
__poll_t perf_counter_poll(struct file *file, struct poll_table_struct *wait)
{
	struct perf_counter_desc *desc = file->private_data;
	__poll_t events = 0;
	bool news;

	poll_wait(file, &desc->pollers, wait);
	/* Pairs with wq_has_sleeper() in perf_counter_notify(). */
	smp_mb();

	news = test_and_clear_bit(NEWS_READY, &desc->news);
	if (perf_counter_ring_unread(&desc->ring, news) || news ||
	    test_bit(NEWS_STOPPED, &desc->news))
		events |= EPOLLIN | EPOLLRDNORM;
	if (test_bit(NEWS_ENDED, &desc->news))
		events |= EPOLLHUP;
	return events;
}

void perf_counter_notify_init(struct perf_counter_desc *desc)
{
	init_waitqueue_head(&desc->pollers);
	init_waitqueue_head(&desc->stopped);
	init_irq_work(&desc->wake_work, wake_work);
	if (desc->counter.source == SOURCE_TRACEPOINT)
		timer_setup(&desc->wake_timer, wake_timer, 0);
}

/* No counter of @desc is left to bring news. */
void perf_counter_notify_close(struct perf_counter_desc *desc)
{
	irq_work_sync(&desc->wake_work);
	if (desc->counter.source == SOURCE_TRACEPOINT)
		timer_shutdown_sync(&desc->wake_timer);
	if (desc->event.block)
		perf_counter_restart(desc);
}
