/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What connects QEMU to the timing model in ../timing/. One thread runs all CPUs.
 *
 * A block of translated code only leaves a trace, with the address of each access.
 * A call wherever the block is left has the model play that trace. Only instructions
 * that have retired are played, so a fault or a restart simulates nothing twice.
 */
#ifndef I386_SIM_H
#define I386_SIM_H

#include "cpu.h"
#include "timing/kernel.h"
#include "guest.h"
#include "turns.h"

struct sim_thread;

/* How a program has entered the kernel */
enum sim_entry { SIM_SYSCALL, SIM_SYSCALL_32, SIM_SYSENTER, SIM_INT_80 };

/* How a REP string uses memory. Its element's size is above these, and then its address's. */
#define SIM_READS_SI		BIT(0)
#define SIM_READS_DI		BIT(1)
#define SIM_WRITES_DI		BIT(2)
#define SIM_ELEMENT_SHIFT	8
#define SIM_ADDRESS_SHIFT	16

/* What translated code stores */
struct sim_trace {
	uint32_t played;	/* of the block's instructions */
	uint32_t string;	/* 0 until a REP string starts */
	uint64_t si, di, count;	/* at its start */
	uint64_t left;		/* the count when the block was left */
	uint64_t prefetched;	/* only marks the place of a prefetch, in translation */
	struct timing_trace timing;
};

/* One CPU's simulation */
struct sim {
	bool enabled, drives_clock;
	char *totals_path;

	struct timing_cpu *cpu;		/* NULL until the guest has started the model */
	struct timing_core *core;	/* the same, and NULL for a space that is left out */
	struct timing_block *caller;	/* of the system call that the kernel is in, if known */
	uint64_t look_at;		/* when the core has retired this, call sim_look() */
	uint64_t sample_at;		/* and at this, sim_sample() */
	struct sim_thread *thread;	/* that it ran last, if there are totals */
	struct sim_turn turn;

	/* For the PMU, which takes the events and says when it wants to look. */
	uint64_t user_events[TIMING_EVENTS], kernel_events[TIMING_EVENTS];
	uint64_t ticks_taken, kernel_ticks_taken;
	uint64_t room;			/* for this many more of any event */
	void (*out_of_room)(CPUX86State *env);

	struct sim_trace trace;
};

/* request.c. There is no machine until the guest has started it. */
extern struct timing_machine *sim_machine;
bool sim_set_up(struct sim *sim, Error **errp);
bool sim_ignores(const CPUX86State *env);
int64_t sim_now_ns(void);
int sim_request(CPUX86State *env, uint32_t request);

/* play.c */
void sim_play_whole(CPUX86State *env, uint64_t retired, uint64_t outcome);
void sim_unwind(CPUX86State *env, unsigned int retired);
void sim_play_int(struct sim *sim);
void sim_take_events(struct sim *sim);
void sim_set_room(struct sim *sim, uint64_t room);
void sim_plan_look(struct sim *sim);
void sim_look(CPUX86State *env);

/* hurry.c */
void sim_hurry_at(const char *pattern);
void sim_hurry_note_output(const char *text);

/* kernel.c */
void sim_take_exception(CPUX86State *env);

/* turns.c */
void sim_set_clock_speed(double speed);
int64_t sim_busy_ns(const struct sim *sim);
uint64_t sim_turn_ticks(const struct sim *sim);
bool sim_turn_is_over(CPUState *cpu);

/* totals.c */
struct timing_block *sim_share_block(struct timing_block *block);
void sim_clear_totals(void);
void sim_collect(void);
void sim_sample(CPUX86State *env, struct timing_block *block);
int sim_write_totals(const char *path, int64_t elapsed_ns);

#endif
