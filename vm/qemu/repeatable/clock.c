// SPDX-License-Identifier: GPL-2.0
/* The time that passes while no instruction of user mode runs. */
#include "qemu/osdep.h"
#include "qemu/seqlock.h"
#include "qemu/timer.h"
#include "hw/core/cpu.h"
#include "system/cpus.h"
#include "system/cpu-timers-internal.h"
#include "system/runstate.h"
#include "vmhost/protocol.h"
#include "sim/turns.h"
#include "repeatable.h"

bool repeatable_clock;

void repeatable_advance(int64_t ns)
{
	seqlock_write_lock(&timers_state.vm_clock_seqlock, &timers_state.vm_clock_lock);
	qatomic_set_i64(&timers_state.qemu_icount_bias, timers_state.qemu_icount_bias + ns);
	seqlock_write_unlock(&timers_state.vm_clock_seqlock, &timers_state.vm_clock_lock);
}

/* For an instruction that ends its block. The CPU must then look at its timers. */
static void spend(CPUState *cpu, int64_t ns)
{
	if (sim_drives_clock) {
		sim_pause(cpu);
	} else if (repeatable_clock) {
		repeatable_advance(ns);
		cpu_exit(cpu);
	}
}

/* The timing model has its own price for a system call. */
void repeatable_enter_syscall(CPUState *cpu)
{
	if (!sim_drives_clock)
		spend(cpu, REPEATABLE_SYSCALL_NS);
}

void repeatable_pause(CPUState *cpu, uint32_t hflags)
{
	if (repeatable_is_kernel(hflags))
		spend(cpu, REPEATABLE_PAUSE_NS);
}

/* How often the guest asks the host depends on what it has cached, so that takes no time. */
void repeatable_use_port(CPUState *cpu, uint32_t port)
{
	if (port != VMHOST_REQUEST_PORT)
		spend(cpu, REPEATABLE_PORT_NS);
}

/* QEMU's main thread would do the same, after two host wake-ups for each timer. */
void repeatable_skip_idle_time(void)
{
	while (repeatable_clock && runstate_is_running() && all_cpu_threads_idle()) {
		int64_t ns = qemu_clock_deadline_ns_all(QEMU_CLOCK_VIRTUAL, QEMU_TIMER_ATTR_ALL);

		if (ns < 0)
			return;
		repeatable_advance(ns);
		qemu_clock_run_timers(QEMU_CLOCK_VIRTUAL);
	}
}
