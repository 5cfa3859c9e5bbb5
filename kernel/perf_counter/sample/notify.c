// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>

#include "buffer/ring.h"
#include "sample/cost.h"
#include "sample/notify.h"
#include "sample/request.h"

/* Real-time signals queue, so each notification sends one, within reason. */
#define MAX_SIGNALS	256

static void wake(struct perf_counter *counter)
{
	bool spent = test_and_clear_bit(PENDING_SPENT, &counter->pending);
	int signals = min(atomic_xchg(&counter->signals, 0), MAX_SIGNALS);

	if (wq_has_sleeper(&counter->pollers))
		wake_up_poll(&counter->pollers, EPOLLIN | EPOLLRDNORM);
	if (test_bit(PENDING_MUTED, &counter->pending))
		return;
	while (signals--)
		kill_fasync(&counter->fasync, SIGIO, POLL_IN);
	if (spent)
		kill_fasync(&counter->fasync, SIGIO, POLL_HUP);
}

/* With enough waiters, this takes longer than the period of a clock. */
void perf_counter_wake_readers(struct perf_counter *output)
{
	/* Its locks may sleep under PREEMPT_RT, where no handler comes here. */
	static DEFINE_WAIT_OVERRIDE_MAP(not_on_rt, LD_WAIT_CONFIG);
	cycles_t start = get_cycles();

	lock_map_acquire_try(&not_on_rt);
	wake(output);
	lock_map_release(&not_on_rt);
	perf_counter_charge_irq(output, start);
}

static void wake_work(struct irq_work *work)
{
	struct perf_counter *counter = container_of(work, struct perf_counter, wake_work);
	cycles_t start = get_cycles();

	if (test_bit(PENDING_SLOW, &counter->pending))
		mod_timer(&counter->wake_timer, jiffies + 1);
	else
		wake(counter);

	/* Under PREEMPT_RT this is a thread, with interrupts on, and pays for its own time. */
	guard(irqsave)();
	perf_counter_charge_irq(counter, start);
	if (in_hardirq())
		perf_counter_charge_stolen(counter, start);
}

static void wake_timer(struct timer_list *timer)
{
	struct perf_counter *counter = from_timer(counter, timer, wake_timer);

	clear_bit(PENDING_SLOW, &counter->pending);
	/* Take the bits after they can be put off no longer: see tell(). */
	smp_mb__after_atomic();
	wake(counter);
}

static bool may_wake_at_end(const struct perf_counter_cpu *cpu)
{
	return cpu->busy == SECTION_OF_HANDLER && !in_nmi() && !IS_ENABLED(CONFIG_PREEMPT_RT);
}

/* @cpu is this one if we are in its section, and else NULL. */
static __always_inline void tell(struct perf_counter *output, struct perf_counter_cpu *cpu,
				 bool signals, bool slowly)
{
	set_bit(PENDING_READY, &output->pending);
	if (!signals && !wq_has_sleeper(&output->pollers))
		return;
	if (cpu && may_wake_at_end(cpu) && (!cpu->to_wake || cpu->to_wake == output))
		cpu->to_wake = output;
	else if (!slowly || !test_and_set_bit(PENDING_SLOW, &output->pending))
		irq_work_queue(&output->wake_work);
}

/* Any context. The thread of @inst, if it has one, is current. */
void perf_counter_notify(struct perf_counter_instance *inst, bool spent)
{
	struct perf_counter *output = output_of(inst->counter);
	bool signals = READ_ONCE(output->fasync);

	if (perf_counter_may_stop(inst))
		perf_counter_request(inst, USER_WORK_STOP);

	if (signals && inst->counter->event.signal_self) {
		perf_counter_request_signal(inst, spent);
		signals = false;
	} else if (signals && spent) {
		set_bit(PENDING_SPENT, &output->pending);
	} else if (signals) {
		atomic_inc(&output->signals);
	}

	/*
	 * The interrupt that wakes the reader may pass this very tracepoint, and so
	 * call for another without end. Such a wake-up waits for a timer.
	 */
	tell(output, inst->ctx->cpu, signals, inst->source == SOURCE_TRACEPOINT && !in_task());
}

/* The same when there is no instance, and so no thread to stop or to signal. */
void perf_counter_notify_readers(struct perf_counter *output)
{
	bool signals = READ_ONCE(output->fasync) && !output->event.signal_self;

	if (signals)
		atomic_inc(&output->signals);
	tell(output, NULL, signals, false);
}

/* Nothing is left for @counter to count. The mutex of its root, if it has one, is held. */
void perf_counter_notify_end(struct perf_counter *counter)
{
	struct perf_counter *output = output_of(counter);

	if (test_and_set_bit(PENDING_ENDED, &counter->pending))
		return;
	if (output != counter)
		wake_up_poll(&counter->pollers, EPOLLHUP);
	if (atomic_dec_and_test(&output->writers) && wq_has_sleeper(&output->pollers))
		wake_up_poll(&output->pollers, EPOLLHUP);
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
	/* Pairs with wq_has_sleeper() in tell(). */
	smp_mb();

	pending = test_and_clear_bit(PENDING_READY, &counter->pending);
	if (perf_counter_ring_unread(&counter->ring, pending) || pending ||
	    test_bit(PENDING_STOPPED, &counter->pending))
		events |= EPOLLIN | EPOLLRDNORM;
	if (output_of(counter) == counter ? !atomic_read(&counter->writers) :
	    test_bit(PENDING_ENDED, &counter->pending))
		events |= EPOLLHUP;
	return events;
}

/* Is it a tracepoint, or may one be redirected to it? */
static bool may_need_timer(const struct perf_counter *counter)
{
	return counter->original.source == SOURCE_TRACEPOINT ||
	       (counter->event.record_type & PERF_COUNTER_RECORD_ID);
}

void perf_counter_notify_init(struct perf_counter *counter)
{
	init_waitqueue_head(&counter->pollers);
	init_waitqueue_head(&counter->stopped);
	init_irq_work(&counter->wake_work, wake_work);
	if (may_need_timer(counter))
		timer_setup(&counter->wake_timer, wake_timer, 0);
}

/* Wait for the wake-ups that are on their way. Nothing may be left to cause more. */
void perf_counter_notify_sync(struct perf_counter *output)
{
	irq_work_sync(&output->wake_work);
	if (may_need_timer(output))
		timer_shutdown_sync(&output->wake_timer);
}
