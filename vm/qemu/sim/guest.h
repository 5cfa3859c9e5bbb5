/* SPDX-License-Identifier: GPL-2.0 */
/* What programs outside the emulator need to know of its simulation. */
#ifndef I386_SIM_GUEST_H
#define I386_SIM_GUEST_H

/* The caches, in bytes and ways. SIM_L1 is both that for code and that for data. */
#define SIM_LINE_BYTES		64
#define SIM_L1_BYTES		32768
#define SIM_L1_WAYS		8
#define SIM_LL_BYTES		8388608
#define SIM_LL_WAYS		16

/* An instruction takes one cycle. These come on top. */
#define SIM_REP_BYTES_PER_CYCLE		16
#define SIM_L1_MISS_CYCLES		10
#define SIM_LL_MISS_CYCLES		100
#define SIM_MISPREDICTION_CYCLES	15

/*
 * CPUID with this in EAX and a request in ECX controls the totals by address.
 * It returns 0 or an errno in EAX, and SIM_SIGNATURE in EDX.
 */
#define SIM_LEAF		0x40000f01
#define SIM_SIGNATURE		0x554d5045	/* "EPMU" */

enum sim_request {
	SIM_IGNORE,	/* leave out the caller's address space, for good */
	SIM_START,	/* zero the totals, and empty the caches and predictors */
	SIM_STOP,	/* write the totals to the file that pmu-totals names */
};

#define SIM_MAX_IGNORED		8

#endif
