/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * How a program's marks reach a tool. Programs are linked statically too, so
 * none of this may change. It is the same for 32-bit and 64-bit programs.
 *
 * The tool supplies a list of events, and an empty file which the program maps
 * and fills: a struct mark_table, then a struct mark_record for each thread and
 * name. Records are kept up to date, so it does not matter how the program ends.
 *
 * A variable or a descriptor would change what the program counts, and is lost by
 * "env -i" and by many a launcher. So "perf-counter stat" listens on a socket, and
 * puts its address into RLIMIT_LOCKS, which is inherited and has no effect on Linux.
 * On each connection it sends one byte with the file, then each group as an array
 * of struct perf_counter_event. To the command's own process it also lends the
 * leaders of its counters, so that they need not be on the PMU twice.
 *
 * Under "perf-counter gate" the emulator counts, and a mark is one CPUID; see
 * vm/qemu/sim/guest.h.
 */
#ifndef LIBPC_MARK_PROTOCOL_H
#define LIBPC_MARK_PROTOCOL_H

#include <perf_counter/event.h>

#define MARK_CPUID_LEAF		0x40000f01
#define MARK_CPUID_BEGIN	4		/* and one more for an end */
#define MARK_CPUID_SIGNATURE	0x554d5045
#define MARK_EMPTY_REGION	"\1"

/* The soft limit is the tag plus the five hex digits of an abstract SOCK_SEQPACKET socket. */
#define MARK_LIMIT_TAG		0x7c000000U
#define MARK_ADDRESS_MASK	0xfffffU
#define MARK_ADDRESS_DIGITS	5

#define MARK_TABLE_BYTES	(256U << 20)	/* at most */

struct mark_table {
	__aligned_u64			used;		/* by the records that follow */
	struct perf_counter_error	failure;	/* the first, if code is not 0 */
};

/* One event in one region: the sums over the calls, less the cost of the marks. */
struct mark_tally {
	__aligned_u64	count;
	__u64		enabled;
	__u64		running;
	__u64		error_state;
};

/*
 * Ends a record, unless an earlier library has made that. It lets a process see that the
 * counters of another, which take it in, are counting a region already.
 */
struct mark_owner {
	__s32	tid;
	__u32	reach;
};

#define MARK_REACHES_LATER	0x5a5a00	/* what the thread starts from now on */
#define MARK_REACHES_CHILDREN	0x5a5a01	/* all that its process has started */
#define MARK_REACHES_ALL	0x5a5a02	/* the whole command */

/* The tallies are followed by the name and NULs, and then by the owner, up to @size. */
struct mark_record {
	__u32			size;		/* a multiple of 8 */
	__u32			nr_events;
	__aligned_u64		calls;
	__u32			depth;		/* begins that have no end yet */
	__u32			stray_ends;
	struct mark_tally	tallies[];
};

#endif /* LIBPC_MARK_PROTOCOL_H */
