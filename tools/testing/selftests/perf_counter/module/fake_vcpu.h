/* SPDX-License-Identifier: GPL-2.0 */
/* Each open of VCPU_FILE is a vCPU. Its guest is a loop in the kernel, of one branch a turn. */
#ifndef SELFTESTS_PERF_COUNTER_FAKE_VCPU_H
#define SELFTESTS_PERF_COUNTER_FAKE_VCPU_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define VCPU_FILE		"fake_vcpu"	/* in debugfs */
#define VCPU_MAX_COUNTERS	16

/* Give the guest one more counter of branches, on this thread. The argument is its period. */
#define VCPU_ADD_COUNTER	_IO('v', 0)
/* Enter the guest for that many turns. */
#define VCPU_RUN		_IO('v', 1)
/* The same, with as many turns between asking perf_events what to load and the entry. */
#define VCPU_RUN_LATE		_IO('v', 2)
/* Give the guest the whole PMU from now on, as KVM's mediated PMU does. */
#define VCPU_MEDIATE		_IO('v', 3)

/* What read() gives */
struct vcpu_reading {
	struct {
		__u64 count, enabled, running;
	} counters[VCPU_MAX_COUNTERS];
	__u64 overflows;
	__u64 leftovers;	/* registers in which such a guest found something */
};

#endif /* SELFTESTS_PERF_COUNTER_FAKE_VCPU_H */
