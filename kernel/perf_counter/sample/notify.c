// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>

#include "buffer/ring.h"
#include "sample/cost.h"
#include "sample/notify.h"
#include "sample/request.h"

/* Real-time signals queue, so each notification sends one, within reason. */
#define MAX_SIGNALS	256

/* Interrupts are on in a timer, and under PREEMPT_RT in irq_work too. */
static cycles_t charge(const struct perf_counter *counter, cycles_t start)
{
	guard(irqsave)();
	return perf_counter_charge_irq(counter, start);
}

/* With enough waiters or signals this outlasts a period, so each step is charged. */
static void wake(struct perf_counter *counter)
{
	cycles_t start = get_cycles();
	bool spent = test_and_clear_bit(WAKE_SPENT, &counter->sample.wake);
	int signals = min(atomic_xchg(&counter->sample.signals, 0), MAX_SIGNALS);

	if (wq_has_sleeper(&counter->sample.pollers))
		wake_up_poll(&counter->sample.pollers, EPOLLIN | EPOLLRDNORM);
	if (!READ_ONCE(counter->sample.muted)) {
		while (signals--) {
			kill_fasync(&counter->sample.fasync, SIGIO, POLL_IN);
			start = charge(counter, start);
		}
		if (spent)
			kill_fasync(&counter->sample.fasync, SIGIO, POLL_HUP);
	}
	charge(counter, start);
}

void perf_counter_wake_readers(struct perf_counter *output)
{
	/* Its locks may sleep under PREEMPT_RT, where no handler comes here. */
	static DEFINE_WAIT_OVERRIDE_MAP(not_on_rt, LD_WAIT_CONFIG);

	lock_map_acquire_try(&not_on_rt);
	wake(output);
	lock_map_release(&not_on_rt);
}

static void wake_work(struct irq_work *work)
{
	struct perf_counter *counter = container_of(work, struct perf_counter, sample.wake_work);
	cycles_t start = get_cycles();

	if (test_bit(WAKE_SLOW, &counter->sample.wake))
		mod_timer(&counter->sample.wake_timer, jiffies + 1);
	else
		wake(counter);

	/* Under PREEMPT_RT this is a thread, which pays for its own time. */
	if (in_hardirq())
		perf_counter_charge_stolen(counter, start);
}

static void wake_timer(struct timer_list *timer)
{
	struct perf_counter *counter = from_timer(counter, timer, sample.wake_timer);

	clear_bit(WAKE_SLOW, &counter->sample.wake);
	/* Take the bits after they can be put off no longer: see tell(). */
	smp_mb__after_atomic();
	wake(counter);
}

static bool may_wake_at_end(const struct perf_counter_cpu *cpu)
{
	return cpu->section == SECTION_OF_HANDLER && !in_nmi() && !IS_ENABLED(CONFIG_PREEMPT_RT);
}

/* @cpu is this one if we are in its section, and else NULL. */
static void tell(struct perf_counter *output, struct perf_counter_cpu *cpu,
		 bool signals, bool slowly)
{
	/* The records first. Pairs with test_and_clear_bit() in perf_counter_poll(). */
	smp_mb__before_atomic();
	set_bit(WAKE_READY, &output->sample.wake);
	if (!signals && !wq_has_sleeper(&output->sample.pollers))
		return;
	if (cpu && may_wake_at_end(cpu) && (!cpu->sample.to_wake || cpu->sample.to_wake == output))
		cpu->sample.to_wake = output;
	else if (!slowly || !test_and_set_bit(WAKE_SLOW, &output->sample.wake))
		irq_work_queue(&output->sample.wake_work);
}

/*
 * Whether the irq_work that wakes the reader may cause this very event, and so call for
 * another without end. Such a wake-up waits for a timer. Under PREEMPT_RT the work is
 * done by a thread, and to wake that and switch to it is enough for most events.
 */
static bool may_feed_itself(const struct perf_counter_instance *inst, bool is_in_task)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		return inst->source == SOURCE_TRACEPOINT || inst->source == SOURCE_SWITCHES ||
		       inst->source == SOURCE_TIMER ||
		       (inst->source == SOURCE_PMU && !(inst->excluded & MODE_KERNEL));
	return inst->source == SOURCE_TRACEPOINT && !is_in_task;
}

/* Any context. The thread of @inst, if it has one, is current. */
void perf_counter_notify(struct perf_counter_instance *inst, bool spent)
{
	struct perf_counter *output = output_of(inst->counter);
	bool signals = READ_ONCE(output->sample.fasync);

	if (perf_counter_may_stop(inst))
		perf_counter_request(inst, USER_WORK_STOP);

	if (signals && inst->counter->event.signal_self) {
		perf_counter_request_signal(inst, spent);
		signals = false;
	} else if (signals && spent) {
		set_bit(WAKE_SPENT, &output->sample.wake);
	} else if (signals) {
		atomic_inc(&output->sample.signals);
	}

	tell(output, inst->ctx->sched.cpu, signals, !spent && may_feed_itself(inst, in_task()));
}

/* The same when there is no instance, and so no thread to stop or to signal. */
void perf_counter_notify_readers(struct perf_counter *output)
{
	bool signals = READ_ONCE(output->sample.fasync) && !output->event.signal_self;

	if (signals)
		atomic_inc(&output->sample.signals);
	tell(output, NULL, signals, false);
}

/* Nothing is left for @counter to count. The mutex of its root, if it has one, is held. */
void perf_counter_notify_end(struct perf_counter *counter)
{
	struct perf_counter *output = output_of(counter);

	if (counter->sample.ended)
		return;

	WRITE_ONCE(counter->sample.ended, true);
	if (output != counter)
		wake_up_poll(&counter->sample.pollers, EPOLLHUP);
	if (atomic_dec_and_test(&output->sample.writers) && wq_has_sleeper(&output->sample.pollers))
		wake_up_poll(&output->sample.pollers, EPOLLHUP);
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

	poll_wait(file, &counter->sample.pollers, wait);
	/* Pairs with wq_has_sleeper() in tell(). */
	smp_mb();

	pending = test_and_clear_bit(WAKE_READY, &counter->sample.wake);
	if (perf_counter_ring_unread(&counter->ring, pending) || pending ||
	    test_bit(WAKE_STOPPED, &counter->sample.wake))
		events |= EPOLLIN | EPOLLRDNORM;
	if (output_of(counter) == counter ? !atomic_read(&counter->sample.writers) :
	    READ_ONCE(counter->sample.ended))
		events |= EPOLLHUP;
	return events;
}

int perf_counter_fasync(int fd, struct file *file, int on)
{
	struct perf_counter *counter = file->private_data;

	WRITE_ONCE(counter->sample.muted, false);
	return fasync_helper(fd, file, on, &counter->sample.fasync);
}

/* Send the owner of @output no signal from the return of this until O_ASYNC is set again. */
void perf_counter_mute_readers(struct perf_counter *output)
{
	if (READ_ONCE(output->sample.muted))
		return;

	WRITE_ONCE(output->sample.muted, true);
	/* Wait for the wake-ups that have not seen that. */
	irq_work_sync(&output->sample.wake_work);
	synchronize_rcu();
}

/* May it feed itself, or may a counter that does be redirected to it? */
static bool may_need_timer(const struct perf_counter *counter)
{
	return may_feed_itself(&counter->original, false) ||
	       (counter->event.record_type & PERF_COUNTER_RECORD_ID);
}

/* A counter without budgets gets no record and no overflow, and so needs no wake-ups. */
void perf_counter_notify_init(struct perf_counter *counter)
{
	init_waitqueue_head(&counter->sample.pollers);
	init_waitqueue_head(&counter->sample.stopped);
	if (!counter->sample.user)
		return;

	init_irq_work(&counter->sample.wake_work, wake_work);
	if (may_need_timer(counter))
		timer_setup(&counter->sample.wake_timer, wake_timer, 0);
}

/* Wait for the wake-ups that are on their way. Nothing may be left to cause more. */
void perf_counter_notify_sync(struct perf_counter *output)
{
	if (!output->sample.user)
		return;

	irq_work_sync(&output->sample.wake_work);
	if (may_need_timer(output))
		timer_shutdown_sync(&output->sample.wake_timer);
}
