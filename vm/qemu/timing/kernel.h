/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The whole machine, and the price of the kernel's work in it. The instructions that the
 * guest's kernel runs depend on every path and file that it has seen, so they are not
 * played. It is priced by what programs ask of it, which shows when a CPU enters or
 * leaves user mode.
 */
#ifndef TIMING_KERNEL_H
#define TIMING_KERNEL_H

#include "core.h"
#include "spaces.h"
#include "syscalls.h"

/* How often a block has made each system call */
struct timing_calls {
	const struct timing_syscall *syscall;
	uint64_t count;
	struct timing_calls *next;
};

/* A thread, as a CPU's registers show it in user mode */
struct timing_thread {
	uint64_t root;		/* of its page tables */
	uint64_t local_storage;
	uint64_t stack;
};

struct timing_call {
	uint64_t number;
	bool is_32_bit;
	uint64_t arguments[5];
	uint64_t stack;
};

struct timing_cpu {
	struct timing_core core;
	struct timing_machine *machine;
	int index;

	uint64_t waited;	/* ticks that have passed for it without work */
	uint64_t emptied;	/* what it had retired when its caches were last emptied */
	bool has_halted;	/* since it left user mode */

	/* What it ran last */
	uint32_t space;
	struct timing_thread thread;
};

struct timing_machine {
	struct timing_shared shared;
	struct timing_spaces spaces;
	struct timing_cpu *cpus[TIMING_MAX_CPUS];
	int nr_cpus;

	/* Reads a word of the current thread's memory */
	uint64_t (*read_word)(uint64_t address);

	/* If it is set, this is told of the bytes that a write() has taken from that memory. */
	void (*note_write)(uint32_t space, int fd, uint64_t address, size_t size);

	/* The calls that have not returned yet */
	struct timing_pending_call *pending;
	size_t nr_pending;

	/* For which no CPU had work. The next thread to go on has been waiting for so long. */
	uint64_t idle_ns;

	/* Has the costs that belong to no code of a program */
	struct timing_block *elsewhere;
};

/* Both start with empty caches. */
struct timing_machine *timing_new_machine(void);
struct timing_cpu *timing_add_cpu(struct timing_machine *machine);
void timing_free_machine(struct timing_machine *machine);

/* Make all caches and branch predictors forget what they hold. */
void timing_empty_caches(struct timing_machine *machine);

/* Add @count calls of @syscall to the list. */
void timing_count_calls(struct timing_calls **list, const struct timing_syscall *syscall,
			uint64_t count);

/* @block is the code that causes it. */
void timing_enter_syscall(struct timing_cpu *cpu, struct timing_block *block,
			  const struct timing_call *call);
void timing_page_fault(struct timing_cpu *cpu, struct timing_block *block, uint64_t address,
		       bool is_write);

/*
 * The kernel goes on with @thread. @result is that of its system call, if it is in one.
 * Return the block that pays for it.
 */
struct timing_block *timing_return(struct timing_cpu *cpu, const struct timing_thread *thread,
				   int64_t result);

#endif
