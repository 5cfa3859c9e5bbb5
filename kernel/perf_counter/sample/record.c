// SPDX-License-Identifier: GPL-2.0
#include <linux/stacktrace.h>
#include <linux/timekeeping.h>

#include "hw/count.h"
#include "sample/period.h"
#include "sample/record.h"
#include "sample/stack.h"

/* A walk that starts here passes so many of our own frames, at most. */
#define OWN_FRAMES	16

DEFINE_PER_CPU(struct perf_counter_sample, perf_counter_samples);
static DEFINE_PER_CPU(unsigned long [OWN_FRAMES + PERF_COUNTER_MAX_FRAMES], walked_frames);

static unsigned int kernel_frames(const struct perf_counter_site *site, u64 *ips)
{
	unsigned long *frames = *this_cpu_ptr(&walked_frames);
	unsigned int i, nr, depth = 0, from = 0;

	if (site->regs) {
		nr = stack_trace_save_regs(site->regs, frames, PERF_COUNTER_MAX_FRAMES, 0);
	} else {
		/* An NMI may lie on a half-made switch of stacks, which unwinders warn of. */
		nr = in_nmi() ? 0 :
		     stack_trace_save(frames, OWN_FRAMES + PERF_COUNTER_MAX_FRAMES, 0);
		ips[depth++] = site->ip;
		for (i = 0; i < nr && !from; i++)
			if (frames[i] == site->ip)
				from = i + 1;
	}

	for (i = from; i < nr && depth < PERF_COUNTER_MAX_FRAMES; i++)
		ips[depth++] = frames[i];
	return depth;
}

static u64 *put_callchain(u64 *word, const struct perf_counter_instance *inst,
			  const struct perf_counter_site *site, u16 flags)
{
	struct pt_regs *regs = site->regs && user_mode(site->regs) ? site->regs :
								     sample_user_regs();
	unsigned int depth = 0;
	u64 *nr = word++;

	if (flags & PERF_COUNTER_FLAG_KERNEL) {
		*word++ = PERF_COUNTER_CONTEXT_KERNEL;
		depth = kernel_frames(site, word);
		word += depth;
	}
	if (sample_user_ip(regs) && !(inst->excluded & MODE_USER) &&
	    depth < PERF_COUNTER_MAX_FRAMES && !(flags & PERF_COUNTER_FLAG_STATE_FOLLOWS)) {
		*word++ = PERF_COUNTER_CONTEXT_USER;
		word += arch_perf_counter_user_frames(regs, word, PERF_COUNTER_MAX_FRAMES - depth);
	}

	*nr = word - nr - 1;
	return word;
}

static u64 *put_group(u64 *word, struct perf_counter_instance *inst)
{
	u64 now = perf_counter_now(inst->ctx);
	struct perf_counter_instance *member;
	unsigned int nr = 0;

	for_each_in_group(member, inst->sched.leader)
		word[++nr] = perf_counter_update_at(member, now);
	word[0] = nr;
	return word + 1 + nr;
}

/* Add the fields that follow the ids, from @word on. Returns the end of the sample. */
u64 *perf_counter_finish_sample(struct perf_counter_instance *inst,
				const struct perf_counter_site *site, u64 *word, u16 *flags)
{
	const struct perf_counter *counter = inst->counter;
	u32 type = counter->event.record_type;

	if (type & PERF_COUNTER_RECORD_TIME)
		*word++ = ktime_get_mono_fast_ns();
	if (type & PERF_COUNTER_RECORD_CPU)	/* a thread that waited may have moved */
		*word++ = sample_word(counter->cpu < 0 ? smp_processor_id() : counter->cpu, 0);
	if (type & PERF_COUNTER_RECORD_PERIOD)
		*word++ = perf_counter_this_period(inst);
	if (type & PERF_COUNTER_RECORD_ADDR)
		*word++ = site->addr;
	if (type & PERF_COUNTER_RECORD_GROUP)
		word = put_group(word, inst);
	if ((type & PERF_COUNTER_RECORD_USER_STACK) && perf_counter_can_capture(counter))
		*flags |= PERF_COUNTER_FLAG_STATE_FOLLOWS;
	if (type & PERF_COUNTER_RECORD_CALLCHAIN)
		word = put_callchain(word, inst, site, *flags);
	return word;
}
