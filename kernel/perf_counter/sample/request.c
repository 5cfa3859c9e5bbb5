// SPDX-License-Identifier: GPL-2.0
#include <linux/irq_work.h>
#include <linux/sched/signal.h>

#include "core/cpu.h"
#include "sample/request.h"

/* The second is for the events of other task work, such as the end of a close(). */
#define MAX_PASSES	2

DEFINE_STATIC_KEY_DEFERRED_FALSE(perf_counter_user_work, HZ);

/* The way out of an NMI does not look for work. That of any interrupt does. */
static void pass_by(struct irq_work *work)
{
}

static DEFINE_PER_CPU(struct irq_work, interrupt_self) = IRQ_WORK_INIT_HARD(pass_by);

/* The current thread is doing what a sample of @counter has asked of it. */
void perf_counter_note_pass(const struct perf_counter *counter)
{
	struct perf_counter_cpu *cpu = this_cpu_ptr(&perf_counter_cpus);

	perf_counter_assert_entered();
	if (counter->original.source != SOURCE_TRACEPOINT)
		return;

	if (cpu->sample.worker != current)
		cpu->sample.passes = 0;
	cpu->sample.passes = min(cpu->sample.passes + 1, MAX_PASSES);
	cpu->sample.worker = current;
}

bool perf_counter_out_of_passes(const struct perf_counter *counter)
{
	const struct perf_counter_cpu *cpu = this_cpu_ptr(&perf_counter_cpus);

	return counter->original.source == SOURCE_TRACEPOINT && cpu->sample.worker == current &&
	       cpu->sample.passes == MAX_PASSES;
}

void __perf_counter_work_done(void)
{
	this_cpu_write(perf_counter_cpus.sample.worker, NULL);
}

static bool can_run_user_work(const struct perf_counter_instance *inst)
{
	/* A flush takes the samples of a thread that is not current. */
	if (!inst->ctx->sched.cpu)
		return false;

	/* If the sleeps and tracepoints of one request led to another, there would be no end. */
	if ((inst->ctx->sample.requests == REQUESTS_RUNNING && !runs_freely(inst)) ||
	    perf_counter_out_of_passes(inst->counter))
		return false;

	return !(current->flags & (PF_KTHREAD | PF_USER_WORKER | PF_EXITING)) &&
	       !(inst->sched.off & OFF_GONE) && !fatal_signal_pending(current);
}

bool __perf_counter_may_stop(const struct perf_counter_instance *inst)
{
	return inst->counter->opener.pid != task_pid(current) && can_run_user_work(inst);
}

/* Any RESTART from now on counts, even if it comes before the thread stops. */
static u32 announce_stop(struct perf_counter *output)
{
	u32 restart_seq = atomic_read(&output->sample.restarts);

	/* Pairs with atomic_inc_return() in perf_counter_restart(). */
	smp_mb__before_atomic();
	set_bit(WAKE_STOPPED, &output->sample.wake);
	return restart_seq;
}

/* Any context. The current thread is that of @inst, and can run user work. */
void perf_counter_request(struct perf_counter_instance *inst, u8 work)
{
	if (work & USER_WORK_STOP)
		inst->sample.restart_seq = announce_stop(output_of(inst->counter));
	inst->sample.user_work |= work;

	if (inst->ctx->sample.requests == REQUESTS_NONE)
		inst->ctx->sample.requests = REQUESTS_WAITING;
	set_thread_flag(TIF_NOTIFY_RESUME);
	if (in_nmi())
		irq_work_queue(this_cpu_ptr(&interrupt_self));
}

void perf_counter_request_signal(struct perf_counter_instance *inst, bool spent)
{
	if (inst->sample.muted || !can_run_user_work(inst))
		return;

	if (inst->sample.signals < U8_MAX)
		inst->sample.signals++;
	perf_counter_request(inst, spent ? USER_WORK_HANG_UP : 0);
}

/*
 * Move the first request of the current thread's @ctx into @request, and return its
 * instance; or NULL if none is left.
 */
struct perf_counter_instance *perf_counter_take_request(struct perf_counter_context *ctx,
							struct perf_counter_request *request)
{
	struct perf_counter_instance *leader, *inst;

	perf_counter_assert_owner(ctx);
	for_each_group(leader, ctx) {
		for_each_in_group(inst, leader) {
			if (!inst->sample.user_work && !inst->sample.signals)
				continue;

			request->restart_seq = inst->sample.restart_seq;
			request->work = inst->sample.user_work;
			request->signals = inst->sample.muted ? 0 : inst->sample.signals;
			perf_counter_drop_request(inst);
			perf_counter_note_pass(inst->counter);
			ctx->sample.requests = REQUESTS_RUNNING;
			return inst;
		}
	}
	ctx->sample.requests = REQUESTS_NONE;
	return NULL;
}

/*
 * The current thread would wait for the reader of @counter in the middle of a capture.
 * Returns false if it must not. Else the caller tells the reader, and awaits it.
 */
bool perf_counter_stop_capture(const struct perf_counter *counter, u32 *restart_seq)
{
	struct perf_counter_context *ctx = current->perf_counter_ctx;
	struct perf_counter_instance *leader, *inst;

	perf_counter_assert_entered();
	if (!ctx || !ctx->sched.cpu)
		return false;

	for_each_group(leader, ctx) {
		for_each_in_group(inst, leader) {
			if (inst->counter == counter && perf_counter_may_stop(inst)) {
				*restart_seq = announce_stop(output_of(counter));
				return true;
			}
		}
	}
	return false;
}

/* Whether a tracer, a shell or the freezer of a cgroup is waiting for this thread. */
static bool is_told_to_stop(void)
{
	return READ_ONCE(current->jobctl) & (JOBCTL_PENDING_MASK | JOBCTL_TRAP_FREEZE) ||
	       sigismember(&current->pending.signal, SIGSTOP) ||
	       sigismember(&current->signal->shared_pending.signal, SIGSTOP);
}

/*
 * A handler would change the stack that is being sent, so its signal has to wait as well.
 * Returns false if the thread has to go on before the RESTART.
 */
bool perf_counter_await_reader(struct perf_counter *output, u32 restart_seq)
{
	DEFINE_WAIT(wait);
	bool restarted;

	for (;;) {
		prepare_to_wait(&output->sample.stopped, &wait, TASK_KILLABLE | TASK_FREEZABLE);
		restarted = atomic_read(&output->sample.restarts) != restart_seq;
		if (restarted || fatal_signal_pending(current) || is_told_to_stop())
			break;
		schedule_timeout(HZ / 2);
	}
	finish_wait(&output->sample.stopped, &wait);
	return restarted;
}

/* Release the threads that wait for the reader of @counter. */
void perf_counter_restart(struct perf_counter *counter)
{
	struct perf_counter *output = output_of(counter);

	clear_bit(WAKE_STOPPED, &output->sample.wake);
	atomic_inc_return(&output->sample.restarts);
	wake_up_all(&output->sample.stopped);
}
