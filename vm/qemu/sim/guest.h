/* SPDX-License-Identifier: GPL-2.0 */
/* What programs outside the emulator need to know of its simulation. */
#ifndef I386_SIM_GUEST_H
#define I386_SIM_GUEST_H

/*
 * CPUID with this in EAX and a request in ECX controls the simulation. It returns 0
 * or an errno in EAX, and SIM_SIGNATURE in EDX.
 */
#define SIM_LEAF		0x40000f01
#define SIM_SIGNATURE		0x554d5045	/* "EPMU" */

enum sim_request {
	SIM_IGNORE,	/* leave out the caller's address space, for good */
	SIM_START,	/* start afresh, with empty caches and no totals */
	SIM_STOP,	/* write the totals to the file that pmu-totals names */
	SIM_SLOW_CLOCK,	/* let all work take half the time */

	/* EDI points to a region's name. EFAULT means that the caller must page that in. */
	SIM_BEGIN,
	SIM_END,

	SIM_HURRY,	/* EDI points to a pattern of output; see hurry.c */
	SIM_SPINS,	/* EAGAIN unless the clock was read SIM_SPIN_READS times since the last */
};

#define SIM_SPIN_READS		2000

/* A region of this name has nothing in it, and so shows what the marks themselves take. */
#define SIM_EMPTY_REGION	"\1"

#define SIM_MAX_IGNORED		8

#endif
