// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>
#include <linux/random.h>

#include "sample/frequency.h"
#include "sample/init.h"
#include "sample/notify.h"
#include "sample/period.h"

/* perf_counter_put() gives them back. */
int perf_counter_get_budgets(struct perf_counter *counter)
{
	const struct perf_counter_hw_event *event = &counter->event;
	struct perf_counter_user *user;

	/* It needs none unless it writes records, or others can write to its ring. */
	if (!event->irq_period && !event->track && !(event->record_type & PERF_COUNTER_RECORD_ID))
		return 0;

	user = perf_counter_get_user(counter->opener.uid, counter->opener.privileged);
	if (!user)
		return -ENOMEM;
	counter->sample.user = user;
	counter->sample.budgets = user->budgets;
	return 0;
}

/* The source of @counter is known by now. */
void perf_counter_init_sampling(struct perf_counter *counter)
{
	struct perf_counter_instance *inst = &counter->original;

	perf_counter_notify_init(counter);
	if (!counter->event.irq_period)
		return;

	if (counter->event.freq)
		perf_counter_init_frequency(counter);
	else
		inst->sample.period = perf_counter_clamp_period(inst, counter->event.irq_period);
	perf_counter_begin_first_period(inst);
}

/*
 * A thread that ends before its first period does is never sampled. With `stagger` it
 * starts at a random point of that period, so that each of its events is as likely to
 * be sampled as any other. The sample still stands for a whole period.
 */
void perf_counter_inherit_sampling(struct perf_counter_instance *copy,
				   const struct perf_counter_instance *from)
{
	const struct perf_counter *counter = copy->counter;
	u32 part;

	copy->sample.muted = from->sample.muted;
	copy->sample.period = READ_ONCE(counter->sample.last_period) ?:
			      READ_ONCE(from->sample.period);
	perf_counter_begin_first_period(copy);
	if (!counter->event.stagger || perf_counter_has_jitter(copy))
		return;

	part = get_random_u32();
	copy->sample.due -= mul_u64_u32_shr(copy->sample.period, part, 32);
	copy->sample.period_began = -mul_u64_u32_shr(counter->sample.interval, part, 32);
}
