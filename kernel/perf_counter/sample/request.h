/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Asking the counted thread to do something before it runs more user code: to
 * take a signal (signal_self), or to wait for the reader (block). The thread
 * answers in task/user_work.c.
 *
 * Each request, and each for a stack, sends the thread through Linux's work on the
 * way to user mode once more. That passes tracepoints, whose samples would ask again.
 * So a tracepoint is granted only a few passes before user code has run. The CPU
 * counts them: a thread that is preempted or moved merely gets a few more.
 */
#ifndef _PERF_COUNTER_SAMPLE_REQUEST_H
#define _PERF_COUNTER_SAMPLE_REQUEST_H

#include "core/counter.h"

/* What one instance has asked for */
struct perf_counter_request {
	u32 restart_seq;		/* a stop lasts while its output has had so many restarts */
	u8 work;			/* USER_WORK_ bits */
	u8 signals;
};

struct perf_counter_instance *perf_counter_take_request(struct perf_counter_context *ctx,
							struct perf_counter_request *request);
bool __perf_counter_may_stop(const struct perf_counter_instance *inst);
void perf_counter_request(struct perf_counter_instance *inst, u8 work);
void perf_counter_request_signal(struct perf_counter_instance *inst, bool spent);
void perf_counter_note_pass(const struct perf_counter *counter);
bool perf_counter_out_of_passes(const struct perf_counter *counter);
bool perf_counter_stop_capture(const struct perf_counter *counter, u32 *restart_seq);
bool perf_counter_await_reader(struct perf_counter *output, u32 restart_seq);
void perf_counter_restart(struct perf_counter *counter);

static inline bool perf_counter_may_stop(const struct perf_counter_instance *inst)
{
	return unlikely(inst->counter->event.block) && __perf_counter_may_stop(inst);
}

/* The thread has stopped waiting for the request that it took. */
static inline void perf_counter_end_request(struct perf_counter_context *ctx)
{
	ctx->sample.requests = REQUESTS_WAITING;
}

/* Its wait for RESTART was cut short, and is to go on. */
static inline void perf_counter_renew_stop(struct perf_counter_instance *inst)
{
	inst->sample.user_work |= USER_WORK_STOP;
}

static inline void perf_counter_drop_request(struct perf_counter_instance *inst)
{
	inst->sample.user_work = 0;
	inst->sample.signals = 0;
}

/* Send the thread of @inst, which is current, and its descendants no more signals. */
static inline void perf_counter_mute_thread(struct perf_counter_instance *inst)
{
	WRITE_ONCE(inst->sample.muted, true);
}

#endif /* _PERF_COUNTER_SAMPLE_REQUEST_H */
