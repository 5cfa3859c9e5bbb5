/* SPDX-License-Identifier: GPL-2.0 */
/* What a guest needs to know of the meter of cache lines. */
#ifndef I386_LINES_GUEST_H
#define I386_LINES_GUEST_H

/* CPUID with this in EAX makes the request in ECX. */
#define LINES_LEAF	0x40000f03

enum lines_request {
	LINES_READ,	/* EAX to EDX get the figures of enum lines_figure */
	LINES_ON,	/* these two act at the next branch, and leave 0 or an errno in EAX */
	LINES_OFF,
};

/* Of this CPU, from its first RDTSC in user mode since the last read, to its last one */
enum lines_figure {
	LINES_CODE,
	LINES_DATA,
	LINES_LOCKED,	/* instructions */
	LINES_TAKEN,	/* from another CPU */
	LINES_FIGURES
};

#endif
