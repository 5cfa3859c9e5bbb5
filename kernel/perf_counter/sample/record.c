// SPDX-License-Identifier: GPL-2.0
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>
#include <linux/timekeeping.h>

#include "hw/count.h"
#include "sample/ids.h"
#include "sample/period.h"
#include "sample/record.h"
#include "sample/stack.h"

/* A walk that starts here passes so many of our own frames, at most. */
#define OWN_FRAMES	16

struct sample_buffer {
	struct perf_counter_event_header header;
	u64 words[7 + 1 + PERF_COUNTER_MAX_MEMBERS + 3 + PERF_COUNTER_MAX_FRAMES];
	unsigned long frames[OWN_FRAMES + PERF_COUNTER_MAX_FRAMES];
};

static DEFINE_PER_CPU(struct sample_buffer, sample_buffers);

static struct pt_regs *user_regs(void)
{
	if (!current->mm || (current->flags & (PF_KTHREAD | PF_USER_WORKER)))
		return NULL;
	return task_pt_regs(current);
}

/* An NMI can find the saved registers half written. */
static unsigned long user_ip(struct pt_regs *regs)
{
	return regs && instruction_pointer(regs) < TASK_SIZE_MAX ? instruction_pointer(regs) : 0;
}

static unsigned int kernel_frames(const struct perf_counter_site *site, u64 *ips)
{
	unsigned long *frames = this_cpu_ptr(&sample_buffers)->frames;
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
	struct pt_regs *regs = site->regs && user_mode(site->regs) ? site->regs : user_regs();
	unsigned int depth = 0;
	u64 *nr = word++;

	if (flags & PERF_COUNTER_FLAG_KERNEL) {
		*word++ = PERF_COUNTER_CONTEXT_KERNEL;
		depth = kernel_frames(site, word);
		word += depth;
	}
	if (user_ip(regs) && !(inst->excluded & MODE_USER) && depth < PERF_COUNTER_MAX_FRAMES &&
	    !(flags & PERF_COUNTER_FLAG_STATE_FOLLOWS)) {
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

	for_each_in_group(member, inst->leader)
		word[++nr] = perf_counter_update_at(member, now);
	word[0] = nr;
	return word + 1 + nr;
}

/* Two fields of 32 bits, in this order in memory */
static __always_inline u64 pair(u64 first, u64 second)
{
	return IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? first << 32 | second : second << 32 | first;
}

static __always_inline u64 current_ids(const struct perf_counter *counter)
{
	u32 pid, tid;

	perf_counter_task_ids(counter, current, &pid, &tid);
	return pair(pid, tid);
}

/* The result lasts until perf_counter_leave(), or the next call. */
const struct perf_counter_event_header *
perf_counter_build_sample(struct perf_counter_instance *inst, const struct perf_counter_site *site)
{
	struct sample_buffer *buffer = this_cpu_ptr(&sample_buffers);
	u32 type = inst->counter->event.record_type;
	u16 flags = PERF_COUNTER_FLAG_USER;
	u64 *word = buffer->words;
	unsigned long ip;

	/* Who has excluded the kernel is told where the thread entered it. */
	if (likely(site->regs && user_mode(site->regs))) {
		ip = instruction_pointer(site->regs);
	} else if (inst->excluded & MODE_KERNEL) {
		ip = user_ip(user_regs());
	} else {
		ip = site->regs ? instruction_pointer(site->regs) : site->ip;
		flags = PERF_COUNTER_FLAG_KERNEL;
	}

	if (type & PERF_COUNTER_RECORD_ID)
		*word++ = inst->counter->event.id;
	if (type & PERF_COUNTER_RECORD_IP)
		*word++ = ip;
	if (type & PERF_COUNTER_RECORD_TID)
		*word++ = current_ids(inst->counter);
	if (type & ~(PERF_COUNTER_RECORD_IP | PERF_COUNTER_RECORD_TID)) {
		if (type & PERF_COUNTER_RECORD_TIME)
			*word++ = ktime_get_mono_fast_ns();
		if (type & PERF_COUNTER_RECORD_CPU)	/* a thread that waited may have moved */
			*word++ = pair(inst->counter->cpu < 0 ? smp_processor_id() :
				       inst->counter->cpu, 0);
		if (type & PERF_COUNTER_RECORD_PERIOD)
			*word++ = perf_counter_this_period(inst);
		if (type & PERF_COUNTER_RECORD_ADDR)
			*word++ = site->addr;
		if (type & PERF_COUNTER_RECORD_GROUP)
			word = put_group(word, inst);
		if ((type & PERF_COUNTER_RECORD_USER_STACK) &&
		    perf_counter_can_capture(inst->counter))
			flags |= PERF_COUNTER_FLAG_STATE_FOLLOWS;
		if (type & PERF_COUNTER_RECORD_CALLCHAIN)
			word = put_callchain(word, inst, site, flags);
	}

	buffer->header.type = PERF_COUNTER_EVENT_SAMPLE;
	buffer->header.flags = flags;
	buffer->header.size = (void *)word - (void *)buffer;
	return &buffer->header;
}
