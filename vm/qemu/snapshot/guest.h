/* SPDX-License-Identifier: GPL-2.0 */
/* What a guest needs to know of snapshots. */
#ifndef I386_SNAPSHOT_GUEST_H
#define I386_SNAPSHOT_GUEST_H

/* CPUID with this in EAX says how far the guest is, in ECX. It acts at the next branch. */
#define SNAPSHOT_LEAF	0x40000f02

enum snapshot_stage {
	SNAPSHOT_BOOTED,	/* it knows nothing of its job yet */
	SNAPSHOT_DONE,		/* it has done the job */
};

#endif
