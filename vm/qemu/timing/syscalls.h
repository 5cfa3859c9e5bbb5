/* SPDX-License-Identifier: GPL-2.0 */
/* What each of Linux's system calls costs. */
#ifndef TIMING_SYSCALLS_H
#define TIMING_SYSCALLS_H

#include <stdbool.h>
#include <stdint.h>

/* What a call does besides its fixed price */
enum timing_effect {
	SYSCALL_PLAIN,
	SYSCALL_READS,		/* as many bytes as it returns */
	SYSCALL_WRITES,
	SYSCALL_PRINTS,		/* writes the buffer that is its second argument */
	SYSCALL_TIMES,		/* reads a clock */
	SYSCALL_SYNCS,
	SYSCALL_OPENS,		/* with flags as its second argument */
	SYSCALL_OPENS_AT,	/* or as its third */
	SYSCALL_CLOSES,
	SYSCALL_FREES,		/* memory, its own or another's */
	SYSCALL_MAPS,
	SYSCALL_ADVISES,
	SYSCALL_LOCKS,		/* memory, which fills it */
	SYSCALL_FORKS,
	SYSCALL_CLONES,
	SYSCALL_CLONES_3,
	SYSCALL_EXECUTES,
	SYSCALL_EXITS,
	SYSCALL_RESUMES,	/* what a signal had interrupted */
};

struct timing_syscall {
	const char *name;
	int16_t number, number_32;	/* on x86-64 and on i386, or -1 */
	uint32_t cycles;		/* on top of SYSCALL_CYCLES */
	enum timing_effect effect;
};

/* All calls that are not listed share one entry. */
const struct timing_syscall *timing_find_syscall(uint64_t number, bool is_32_bit);

#endif
