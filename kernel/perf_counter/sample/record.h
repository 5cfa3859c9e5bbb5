/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a sample holds. It is built in a buffer of this CPU, since its size is known
 * only afterwards.
 */
#ifndef _PERF_COUNTER_SAMPLE_RECORD_H
#define _PERF_COUNTER_SAMPLE_RECORD_H

#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>

#include "sample/ids.h"
#include "sample/site.h"

#define FIRST_FIELDS	(PERF_COUNTER_RECORD_ID | PERF_COUNTER_RECORD_IP | PERF_COUNTER_RECORD_TID)

struct perf_counter_sample {
	struct perf_counter_event_header header;
	u64 words[9 + 1 + PERF_COUNTER_MAX_MEMBERS + 3 + PERF_COUNTER_MAX_FRAMES];
};

DECLARE_PER_CPU_ALIGNED(struct perf_counter_sample, perf_counter_samples);

const unsigned long *perf_counter_walk_waiter(struct task_struct *task, unsigned long ip,
					      unsigned int *nr);
u64 *perf_counter_finish_sample(struct perf_counter_instance *inst,
				const struct perf_counter_site *site, u64 *word, u16 *flags);

static inline struct pt_regs *sample_user_regs(struct task_struct *task)
{
	if (!task->mm || (task->flags & (PF_KTHREAD | PF_USER_WORKER)))
		return NULL;
	return task_pt_regs(task);
}

/* An NMI can find the saved registers half written. */
static inline unsigned long sample_user_ip(struct pt_regs *regs)
{
	return regs && instruction_pointer(regs) < TASK_SIZE_MAX ? instruction_pointer(regs) : 0;
}

/* Two fields of 32 bits, in this order in memory */
static inline u64 sample_word(u64 first, u64 second)
{
	return IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? first << 32 | second : second << 32 | first;
}

static inline u64 sample_ids(const struct perf_counter *counter, struct task_struct *task)
{
	u32 pid, tid;

	perf_counter_task_ids(counter, task, &pid, &tid);
	return sample_word(pid, tid);
}

/* The result lasts until perf_counter_leave(), or the next call. */
static inline const struct perf_counter_event_header *
perf_counter_build_sample(struct perf_counter_instance *inst, const struct perf_counter_site *site)
{
	struct perf_counter_sample *sample = this_cpu_ptr(&perf_counter_samples);
	const struct perf_counter *counter = inst->counter;
	u32 type = counter->event.record_type;
	struct task_struct *task = current;
	u64 *word = sample->words;
	unsigned long ip;

	sample->header = (struct perf_counter_event_header){
		.type	= PERF_COUNTER_EVENT_SAMPLE,
		.flags	= PERF_COUNTER_FLAG_USER,
	};

	/* Who has excluded the kernel is told where the thread entered it. */
	if (likely(site->regs && user_mode(site->regs))) {
		ip = instruction_pointer(site->regs);
	} else {
		task = site->wait ? inst->ctx->task : current;
		if (inst->excluded & MODE_KERNEL) {
			ip = sample_user_ip(sample_user_regs(task));
		} else {
			ip = site->regs ? instruction_pointer(site->regs) : site->ip;
			sample->header.flags = PERF_COUNTER_FLAG_KERNEL;
		}
		if (site->wait)
			sample->header.flags |= site->wait->flags;
	}

	if (type & PERF_COUNTER_RECORD_ID)
		*word++ = counter->event.id;
	if (likely(type & PERF_COUNTER_RECORD_IP))
		*word++ = ip;
	if (likely(type & PERF_COUNTER_RECORD_TID))
		*word++ = sample_ids(counter, task);
	if (type & ~FIRST_FIELDS)
		word = perf_counter_finish_sample(inst, site, word, &sample->header.flags);

	sample->header.size = (void *)word - (void *)sample;
	return &sample->header;
}

#endif /* _PERF_COUNTER_SAMPLE_RECORD_H */
