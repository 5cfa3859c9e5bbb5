// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/priority.h"

/* So many steps of nice give the share of 28 threads. It takes privilege. */
#define NICE_STEPS	15

/* The shortest turn that a thread may ask for. Linux 6.12 and later run it the sooner for it. */
#define TURN_NS		100000

/* The start of the kernel's struct sched_attr, which the C library has only lately had. */
struct scheduling {
	uint32_t size, policy;
	uint64_t flags;
	int32_t nice;
	uint32_t priority;
	uint64_t runtime, deadline, period;
};

static struct scheduling original;

void priority_raise(void)
{
	struct scheduling scheduling;

	if (!original.size)
		syscall(SYS_sched_getattr, 0, &original, sizeof(original), 0);
	setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) - NICE_STEPS);
	if (!syscall(SYS_sched_getattr, 0, &scheduling, sizeof(scheduling), 0)) {
		scheduling.runtime = TURN_NS;
		syscall(SYS_sched_setattr, 0, &scheduling, 0);
	}
}

void priority_restore(void)
{
	if (original.size)
		syscall(SYS_sched_setattr, 0, &original, 0);
}

void priority_stay_on(int cpu)
{
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus) || !CPU_ISSET(cpu, &cpus))
		return;
	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}
