// SPDX-License-Identifier: GPL-2.0
/*
 * The callers of an interrupted kernel, in the usual case: frame pointers that lead
 * straight up the thread's own stack. The kernel's unwinder is ready for a change of
 * stacks at each frame, and that makes it most of the cost of such a sample.
 */
#include <linux/kallsyms.h>
#include <linux/perf_counter_pmu.h>
#include <linux/sched/task_stack.h>

#include <asm/unwind.h>

struct kernel_frame {
	struct kernel_frame *caller;
	unsigned long address;
};

/*
 * Any context, NMI included. Returns the number of addresses stored, or 0 if this is a
 * case for the unwinder. Otherwise that would find the same.
 */
unsigned int arch_perf_counter_kernel_frames(struct pt_regs *regs, u64 *ips, unsigned int max)
{
	struct kernel_frame *last = (struct kernel_frame *)task_pt_regs(current) - 1;
	struct kernel_frame *frame = (void *)regs->bp, *lowest = (void *)regs->sp;
	struct unwind_state tracers = { .task = current };
	unsigned int nr = 0;

	if (!IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) || (void *)lowest < task_stack_page(current))
		return 0;

	ips[nr++] = regs->ip;
	while (nr < max) {
		unsigned long address;

		/* The link to the registers of an interrupt is odd, or else not in the stack. */
		if (frame < lowest || frame > last || (unsigned long)frame % sizeof(long))
			return 0;
		address = unwind_recover_ret_addr(&tracers, READ_ONCE_NOCHECK(frame->address),
						  &frame->address);
		if (!is_kernel_text(address) && !__kernel_text_address(address))
			return 0;
		ips[nr++] = address;
		if (frame == last)
			break;
		lowest = frame + 1;
		frame = READ_ONCE_NOCHECK(frame->caller);
	}
	return nr;
}
