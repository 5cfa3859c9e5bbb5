// SPDX-License-Identifier: GPL-2.0
/*
 * The stacks of a thread that runs Go. They lie in a heap, where no mapping shows their
 * ends. But the word below the thread pointer points to the bounds of the one in use, and
 * frame pointers lead from the runtime's own stack to that of the goroutine.
 *
 * The thread can forge all of this, and misleads only those who look at its own samples.
 */
#include <linux/log2.h>
#include <linux/perf_counter_pmu.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#define FRAME_RECORD	(2 * sizeof(long))	/* the link, and the return address */
#define MAX_FRAME	SZ_64K

/* For the frames of the vDSO, and for those that have no link. */
#define MARGIN		SZ_1K

static bool holds(const struct perf_counter_range *range, unsigned long address)
{
	return address >= range->start && address < range->end;
}

static bool read_bounds(struct perf_counter_range *bounds)
{
	unsigned long address = 0;

#ifdef CONFIG_X86_64
	if (get_user(address, (unsigned long __user *)current->thread.fsbase - 1))
		return false;
#endif
	return address >= PAGE_SIZE &&
	       !copy_from_user(bounds, (void __user *)address, sizeof(*bounds));
}

/*
 * Follows *@fp upwards to its first value from @end on, or one that does not rise.
 * Returns where the record of the last frame before that ends.
 */
static unsigned long climb(unsigned long *fp, unsigned long end, unsigned long max_step)
{
	unsigned long frame = *fp, link;

	*fp = 0;
	end = min(end, TASK_SIZE_MAX - sizeof(link));
	if (frame >= end ||
	    !user_read_access_begin((void __user *)frame, end - frame + sizeof(link)))
		return 0;
	for (;; frame = link) {
		unsafe_get_user(link, (unsigned long __user *)frame, out);
		if (link >= end || link - frame - 1 >= max_step)
			break;
	}
	*fp = link;
out:
	user_read_access_end();
	return frame + FRAME_RECORD;
}

/* Around a call of its unrolled loops, Go keeps a link just below the stack pointer. */
static unsigned long first_link(unsigned long sp, unsigned long fp)
{
	if (fp < sp && sp - fp <= FRAME_RECORD && get_user(fp, (unsigned long __user *)fp))
		return 0;
	return fp;
}

/* @fp has led out of a stack that ends at @end. */
static void find_outer(unsigned long fp, unsigned long end, unsigned long most,
		       struct perf_counter_range *outer)
{
	if (fp >= PAGE_SIZE) {
		outer->start = fp < end ? fp - MARGIN : max(fp - MARGIN, end);
		outer->end = climb(&fp, outer->start + most, MAX_FRAME);
	}
}

/**
 * arch_perf_counter_go_stacks - find the stacks of the current thread, if it runs Go
 * @regs: its user registers
 * @most: no stack is followed for more bytes
 * @outer: gets the range of the goroutine's stack, if the thread has left that for another
 *
 * Return: where the stack in use ends, or 0 if that is not one of Go's making.
 */
unsigned long arch_perf_counter_go_stacks(struct pt_regs *regs, unsigned long most,
					  struct perf_counter_range *outer)
{
	struct perf_counter_range bounds, inner = { regs->sp, regs->sp + MARGIN };
	unsigned long fp;
	bool is_within;

	if (!user_64bit_mode(regs) || !read_bounds(&bounds))
		return 0;
	fp = first_link(regs->sp, regs->bp);

	/* For a call of the vDSO the thread changes stacks, and leaves the bounds alone. */
	is_within = holds(&bounds, regs->sp);
	if (is_within)
		inner.end = bounds.end;
	if (holds(&inner, fp)) {
		climb(&fp, min(inner.end, inner.start + most), most);
		if (holds(&inner, fp))
			fp = 0;
	}
	if (!is_within && !holds(&bounds, fp))
		return 0;

	find_outer(fp, inner.end, most, outer);
	/* Of a stack that it was given, Go knows the bounds only roughly. */
	return is_power_of_2(bounds.end - bounds.start) ? inner.end : 0;
}

/**
 * arch_perf_counter_go_interrupted - the same, for the code that a signal has interrupted
 * @regs: the user registers of the handler, which is on a stack of its own
 * @sp: the stack pointer from before the signal
 * @fp: the frame pointer, likewise
 * @most: no stack is followed for more bytes
 * @outer: gets the range of the goroutine's stack, if @sp is in another
 *
 * For most of the handler the bounds are those of its own stack, so only frame pointers tell.
 *
 * Return: where the stack of @sp ends, or 0 if that is unknown or so near that a guess will do.
 */
unsigned long arch_perf_counter_go_interrupted(struct pt_regs *regs, unsigned long sp,
					       unsigned long fp, unsigned long most,
					       struct perf_counter_range *outer)
{
	struct perf_counter_range bounds;
	unsigned long end = sp;

	if (!user_64bit_mode(regs) || !read_bounds(&bounds))
		return 0;
	fp = first_link(sp, fp);
	if (fp - sp < min(most, MAX_FRAME))
		end = climb(&fp, sp + most, MAX_FRAME);
	if (!holds(&bounds, regs->sp) && !holds(&bounds, sp) && !holds(&bounds, fp))
		return 0;

	find_outer(fp, end, most, outer);
	return end > sp + SZ_32K ? end + MARGIN : 0;
}
