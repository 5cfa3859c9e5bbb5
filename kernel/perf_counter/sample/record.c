// SPDX-License-Identifier: GPL-2.0
#include <linux/cgroup.h>
#include <linux/stacktrace.h>
#include <linux/timekeeping.h>

#include "hw/count.h"
#include "sample/period.h"
#include "sample/record.h"
#include "sample/stack.h"

/* A walk that starts here passes so many of our own frames, at most. */
#define OWN_FRAMES	16

#define RARE_FIELDS	(PERF_COUNTER_RECORD_ADDR | PERF_COUNTER_RECORD_WAKER | \
			 PERF_COUNTER_RECORD_CGROUP | PERF_COUNTER_RECORD_GROUP)

DEFINE_PER_CPU_ALIGNED(struct perf_counter_sample, perf_counter_samples);
static DEFINE_PER_CPU(unsigned long [OWN_FRAMES + PERF_COUNTER_MAX_FRAMES], walked_frames);

/* Where in @frames the caller of the function with @ip is, or 0 if that was not passed. */
static unsigned int caller_of(unsigned long ip, const unsigned long *frames, unsigned int nr)
{
	for (unsigned int i = 0; i < nr; i++)
		if (frames[i] == ip)
			return i + 1;
	return 0;
}

/*
 * The frames in which @task has called the scheduler. If it is current, it has come
 * back and called us from @ip. They last as long as a sample that is being built.
 */
const unsigned long *perf_counter_walk_waiter(struct task_struct *task, unsigned long ip,
					      unsigned int *nr)
{
	unsigned long *frames = *this_cpu_ptr(&walked_frames);
	unsigned int all, own;

	all = stack_trace_save_tsk(task, frames, OWN_FRAMES + PERF_COUNTER_MAX_FRAMES, 0);
	own = task == current ? caller_of(ip, frames, all) : 0;
	*nr = all - own;
	return frames + own;
}

static noinline unsigned int kernel_frames(const struct perf_counter_site *site, u64 *ips)
{
	unsigned long *walked = *this_cpu_ptr(&walked_frames);
	unsigned int i, nr, depth = 0, from = 0;
	const unsigned long *frames = walked;

	if (site->regs) {
		nr = stack_trace_save_regs(site->regs, walked, PERF_COUNTER_MAX_FRAMES, 0);
	} else if (site->wait) {
		frames = site->wait->frames;
		nr = site->wait->nr_frames;
	} else {
		/* An NMI may lie on a half-made switch of stacks, which unwinders warn of. */
		nr = in_nmi() ? 0 :
		     stack_trace_save(walked, OWN_FRAMES + PERF_COUNTER_MAX_FRAMES, 0);
		ips[depth++] = site->ip;
		from = caller_of(site->ip, frames, nr);
	}

	for (i = from; i < nr && depth < PERF_COUNTER_MAX_FRAMES; i++)
		ips[depth++] = frames[i];
	return depth;
}

static const struct perf_counter_remote_user *remote_of(const struct perf_counter_site *site)
{
	return unlikely(site->wait) ? site->wait->remote : NULL;
}

/* Store at most @max frames after their marker, or nothing. Returns the end. */
static u64 *put_user_frames(u64 *word, const struct perf_counter_site *site, unsigned int max)
{
	const struct perf_counter_remote_user *remote = remote_of(site);
	struct pt_regs *regs = site->regs;
	unsigned int nr = 0;

	if (remote) {
		nr = min(remote->nr_frames, max);
		memcpy(word + 1, remote->frames, nr * sizeof(*word));
	} else {
		if (!regs || !user_mode(regs))
			regs = sample_user_regs(current);
		if (sample_user_ip(regs))
			nr = arch_perf_counter_user_frames(regs, word + 1, max);
	}
	*word = PERF_COUNTER_CONTEXT_USER;
	return nr ? word + 1 + nr : word;
}

static u64 *put_callchain(u64 *word, const struct perf_counter_instance *inst,
			  const struct perf_counter_site *site, u16 flags)
{
	unsigned int depth = 0;
	u64 *nr = word++;

	if (flags & PERF_COUNTER_FLAG_KERNEL) {
		*word++ = PERF_COUNTER_CONTEXT_KERNEL;
		depth = kernel_frames(site, word);
		word += depth;
	}
	if (!(inst->excluded & MODE_USER) && depth < PERF_COUNTER_MAX_FRAMES &&
	    !(flags & PERF_COUNTER_FLAG_STATE_FOLLOWS))
		word = put_user_frames(word, site, PERF_COUNTER_MAX_FRAMES - depth);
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

static int cpu_of(const struct perf_counter_instance *inst, const struct perf_counter_site *site)
{
	/* A thread that has waited may have moved. */
	if (inst->counter->cpu >= 0)
		return inst->counter->cpu;
	return remote_of(site) ? task_cpu(inst->ctx->task) : smp_processor_id();
}

/* Without cgroups, all threads are in the root. */
static u64 cgroup_of(struct task_struct *task)
{
#ifdef CONFIG_CGROUPS
	return cgroup_id(task_dfl_cgroup(task));
#else
	return cgroup_id(NULL);
#endif
}

static bool state_follows(const struct perf_counter *counter, const struct perf_counter_site *site)
{
	return remote_of(site) ? remote_of(site)->state_follows : perf_counter_can_capture(counter);
}

static noinline u64 *put_rare_fields(u64 *word, struct perf_counter_instance *inst,
				     const struct perf_counter_site *site)
{
	u32 type = inst->counter->event.record_type;

	if (type & PERF_COUNTER_RECORD_ADDR)
		*word++ = site->addr;
	if (type & PERF_COUNTER_RECORD_WAKER)
		*word++ = site->wait ? sample_word(site->wait->waker_pid, site->wait->waker_tid) :
				       PERF_COUNTER_WAKER_NONE;
	if (type & PERF_COUNTER_RECORD_CGROUP)
		*word++ = cgroup_of(remote_of(site) ? inst->ctx->task : current);
	if (type & PERF_COUNTER_RECORD_GROUP)
		word = put_group(word, inst);
	return word;
}

/* Add the fields that follow the ids, from @word on. Returns the end of the sample. */
u64 *perf_counter_finish_sample(struct perf_counter_instance *inst,
				const struct perf_counter_site *site, u64 *word, u16 *flags)
{
	const struct perf_counter *counter = inst->counter;
	u32 type = counter->event.record_type;

	if (type & PERF_COUNTER_RECORD_TIME)
		*word++ = unlikely(site->wait) ? site->wait->time : ktime_get_mono_fast_ns();
	if (type & PERF_COUNTER_RECORD_CPU)
		*word++ = sample_word(cpu_of(inst, site), 0);
	if (type & PERF_COUNTER_RECORD_PERIOD)
		*word++ = perf_counter_this_period(inst);
	if (unlikely(type & RARE_FIELDS))
		word = put_rare_fields(word, inst, site);
	if ((type & PERF_COUNTER_RECORD_USER_STACK) && state_follows(counter, site))
		*flags |= PERF_COUNTER_FLAG_STATE_FOLLOWS;
	if (likely(type & PERF_COUNTER_RECORD_CALLCHAIN))
		word = put_callchain(word, inst, site, *flags);
	return word;
}
