// SPDX-License-Identifier: GPL-2.0
/*
 * What a sample can tell of user mode: its registers, and the frames on its stack.
 */
#include <linux/nospec.h>
#include <linux/perf_counter_pmu.h>
#include <linux/ptrace.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include <asm/fpu/signal.h>
#include <asm/sigframe.h>
#include <asm/tlbflush.h>

/*
 * A frame is the caller's frame pointer, then the return address. One that cannot be
 * read gives the address 0. unsafe_get_user() would test each word for a fault, which
 * doubles the cost of a frame unless the compiler has asm goto with outputs.
 */
#define READ_FRAME	"1:	mov %[first], %[next]\n"	\
			"2:	mov %[second], %[address]\n"	\
			"3:\n"					\
			_ASM_EXTABLE_UA(1b, 3b)			\
			_ASM_EXTABLE_UA(2b, 3b)

static __always_inline unsigned long read_wide_frame(unsigned long *fp)
{
	const unsigned long __user *frame = (void __user *)*fp;
	unsigned long address = 0;

	asm volatile(READ_FRAME : [address] "+r" (address), [next] "=&r" (*fp)
		     : [first] "m" (__m(frame)), [second] "m" (__m(frame + 1)));
	return address;
}

static __always_inline unsigned long read_narrow_frame(unsigned long *fp)
{
	const u32 __user *frame = (void __user *)*fp;
	u32 address = 0, next;

	asm volatile(READ_FRAME : [address] "+r" (address), [next] "=&r" (next)
		     : [first] "m" (__m(frame)), [second] "m" (__m(frame + 1)));
	*fp = next;
	return address;
}

/* The walk ends at the first frame that cannot be read, or that is not in user space. */
static __always_inline u64 *walk_frames(unsigned long fp, u64 *ip, const u64 *end, bool wide)
{
	unsigned long limit = TASK_SIZE_MAX - 2 * sizeof(u64), address;

	/* Too wide for an immediate operand of array_index_mask_nospec(). */
	OPTIMIZER_HIDE_VAR(limit);

	/* Open once for the whole walk: that costs as much as several frames. */
	if (!user_read_access_begin((void __user *)fp, 2 * sizeof(u64)))
		return ip;

#pragma GCC unroll 4
	for (; ip != end; ip++) {
		fp &= array_index_mask_nospec(fp, limit);
		/* Code without frame pointers often has a small number there: spare the fault. */
		if (fp < PAGE_SIZE)
			break;
		address = wide ? read_wide_frame(&fp) : read_narrow_frame(&fp);
		if (!address)
			break;
		*ip = address;
	}
	user_read_access_end();
	return ip;
}

/* Any context, NMI included. Returns the number of addresses stored, which is not 0. */
unsigned int arch_perf_counter_user_frames(struct pt_regs *regs, u64 *ips, unsigned int max)
{
	u64 *end;

	ips[0] = regs->ip;
	if (!nmi_uaccess_okay())
		return 1;

	pagefault_disable();
	if (user_64bit_mode(regs))
		end = walk_frames(regs->bp, ips + 1, ips + max, true);
	else
		end = walk_frames((u32)regs->bp, ips + 1, ips + max, false);
	pagefault_enable();
	return end - ips;
}

#define REG(name)	offsetof(struct pt_regs, name)

static const u8 dwarf_32[] = {
	REG(ax), REG(cx), REG(dx), REG(bx), REG(sp), REG(bp), REG(si), REG(di), REG(ip),
};

static const u8 dwarf_64[PERF_COUNTER_NR_USER_REGS] = {
#ifdef CONFIG_X86_64
	REG(ax), REG(dx), REG(cx), REG(bx), REG(si), REG(di), REG(bp), REG(sp),
	REG(r8), REG(r9), REG(r10), REG(r11), REG(r12), REG(r13), REG(r14), REG(r15), REG(ip),
#endif
};

/* Store @regs in DWARF's order. Returns false if they are those of 32-bit code. */
bool arch_perf_counter_user_regs(struct pt_regs *regs, u64 *dwarf)
{
	bool wide = user_64bit_mode(regs);
	unsigned int i;

#pragma GCC unroll 17
	for (i = 0; wide && i < ARRAY_SIZE(dwarf_64); i++)
		dwarf[i] = regs_get_register(regs, dwarf_64[i]);
	for (i = 0; !wide && i < ARRAY_SIZE(dwarf_32); i++)
		dwarf[i] = (u32)regs_get_register(regs, dwarf_32[i]);
	return wide;
}

/*
 * The current thread is on its alternate signal stack. Find its stack pointer from
 * before that, in the first frame there, which is placed as in get_sigframe().
 * Returns 0 if it cannot be read. For 64-bit code, *@fp gets the frame pointer. The thread
 * can forge both, and misleads only those who look at its own samples.
 */
unsigned long arch_perf_counter_interrupted_sp(struct pt_regs *regs, unsigned long *fp)
{
	unsigned long top = current->sas_ss_sp + current->sas_ss_size, fx, size, sp = 0;
	bool wide = user_64bit_mode(regs);

	top = fpu__alloc_mathframe(top, !wide, &fx, &size);
#ifdef CONFIG_X86_64
	if (wide) {
		struct rt_sigframe __user *frame;

		frame = (void __user *)round_down(top - sizeof(*frame), 16) - 8;
		if (get_user(*fp, &frame->uc.uc_mcontext.bp))
			return 0;
		return get_user(sp, &frame->uc.uc_mcontext.sp) ? 0 : sp;
	}
#endif
#if defined(CONFIG_X86_32) || defined(CONFIG_IA32_EMULATION)
	{
		/* The frame is of either kind, and the right one points at its FPU state. */
		struct rt_sigframe_ia32 __user *rt;
		struct sigframe_ia32 __user *old;
		struct sigcontext_32 __user *context;
		u32 fpstate;

		rt = (void __user *)round_down(top - sizeof(*rt) + 4, 16) - 4;
		old = (void __user *)round_down(top - sizeof(*old) + 4, 16) - 4;
		context = (void __user *)&rt->uc.uc_mcontext;
		if (get_user(fpstate, &context->fpstate) || fpstate != top)
			context = (void __user *)&old->sc;
		if (get_user(sp, &context->sp))
			return 0;
	}
#endif
	return sp;
}
