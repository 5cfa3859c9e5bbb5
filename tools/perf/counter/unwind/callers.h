/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the callers of samples in user mode. perf_counter writes a sample at once,
 * and its thread's registers and stack when that goes back to user mode. Samples
 * wait here in between.
 */
#ifndef UNWIND_CALLERS_H
#define UNWIND_CALLERS_H

#include "perf_data/translate.h"
#include "symbols/machine.h"
#include "unwind/code_copies.h"
#include "unwind/state.h"

typedef void callers_fn(void *arg, const struct raw_sample *sample, const struct user_chain *chain);

/* Zero it and set the first three. */
struct callers {
	struct machine *machine;	/* as of the record in hand */
	callers_fn *deliver;
	void *arg;
	bool is_late;			/* so that the processes cannot be asked */

	uint64_t resumed;		/* when threads last were, or 0 if they do not pause */
	uint64_t nr_resumes;
	uint64_t nr_without_goroutine;	/* of the chains */

	struct unwinder *unwinder;
	struct code_copies code;	/* for when the processes cannot be asked */
	struct buffer joined;		/* a chain that has been put together */
	struct hash threads;		/* by tid */
	struct thread *last;		/* that was looked up */
	struct thread *waiting;		/* a list of those that hold samples */
};

void callers_hold(struct callers *callers, const struct raw_sample *sample);

/*
 * For a sample of kernel mode that has been promised no state, with only that part of its chain.
 * A thread captures for one ring at a time, and may have moved since the sample that asked.
 * Return: false unless that capture, of a thread that is at @user_ip, serves this sample too.
 */
bool callers_share(struct callers *callers, const struct raw_sample *sample, uint64_t user_ip);

/* Takes a USER_STACK or a USER_STATE. Return: 0, or a negative errno value. */
int callers_add_stack(struct callers *callers, const struct perf_counter_stack_event *record);

/*
 * Delivers at once a sample that has come with its state, as those of perf_events do.
 * Return: false if its stack goes on past the copy.
 */
bool callers_unwind(struct callers *callers, const struct raw_sample *sample,
		    struct user_state *state);

/* Call it when the kernel has let all threads go on. Each pauses at its next sample. */
void callers_resume(struct callers *callers);

/* Whether the state of a thread that is pausing should come at any moment. */
bool callers_expect_state(const struct callers *callers);

/* The thread has exited, or has another program. Delivers its samples with no callers. */
void callers_end_thread(struct callers *callers, uint32_t tid);

/* Likewise for all threads, whose next states may not be those that the samples await. */
void callers_give_up(struct callers *callers);

/* Call it before the machine is freed. */
void callers_free(struct callers *callers);

#endif /* UNWIND_CALLERS_H */
