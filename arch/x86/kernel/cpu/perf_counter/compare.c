// SPDX-License-Identifier: GPL-2.0
/*
 * Comparing a user's stack with our image of it, which is most of the cost of a
 * sample with a deep stack. A loop of unsafe_get_user() takes five instructions for
 * a word, since it tests each for a fault. With SSE2 it is less than two.
 */
#include <linux/perf_counter_pmu.h>
#include <linux/uaccess.h>

#include <asm/asm.h>
#include <asm/cpufeature.h>
#include <asm/fpu/api.h>

/* Less does not pay for saving and restoring the thread's vector registers. */
#define MIN_SIZE	256

/* It goes downwards, and shifts in a bit for each block. A fault leaves @left as it is. */
static __always_inline unsigned long compare(const void __user *user, const void *known, long left)
{
	unsigned long changed = 0;
	unsigned int equal;

	asm volatile("0:\n"
		     "1:	movdqa -16(%[user], %[left]), %%xmm0\n"
		     _ASM_EXTABLE_UA(1b, 2f)
		     "	pcmpeqb -16(%[known], %[left]), %%xmm0\n"
		     ".irp i, 32, 48, 64, 80, 96, 112, 128\n"
		     ".if \\i <= %c[block]\n"
		     "1:	movdqa -\\i(%[user], %[left]), %%xmm1\n"
		     _ASM_EXTABLE_UA(1b, 2f)
		     "	pcmpeqb -\\i(%[known], %[left]), %%xmm1\n"
		     "	pand %%xmm1, %%xmm0\n"
		     ".endif\n"
		     ".endr\n"
		     "	pmovmskb %%xmm0, %[equal]\n"
		     "	cmp $0xffff, %[equal]\n"
		     "	adc %[changed], %[changed]\n"
		     "	sub %[block], %[left]\n"
		     "	jnz 0b\n"
		     "2:"
		     : [left] "+&r" (left), [changed] "+&r" (changed), [equal] "=&r" (equal)
		     : [user] "r" (user), [known] "r" (known),
		       [block] "i" (PERF_COUNTER_STACK_BLOCK)
		     : "memory");
	return left ? ULONG_MAX : changed;
}

/*
 * Returns a bit for each block that may differ, the lowest for the first. @size is of whole
 * blocks, for each of which there is a bit, and both addresses are aligned to 16 bytes.
 */
unsigned long arch_perf_counter_changed_blocks(const void __user *user, const void *known,
					       size_t size)
{
	unsigned long changed = ULONG_MAX;

	if (size >= MIN_SIZE && cpu_feature_enabled(X86_FEATURE_XMM2)) {
		kernel_fpu_begin();
		pagefault_disable();
		if (user_read_access_begin(user, size)) {
			changed = compare(user, known, size);
			user_read_access_end();
		}
		pagefault_enable();
		kernel_fpu_end();
	}
	return changed & (ULONG_MAX >> (BITS_PER_LONG - size / PERF_COUNTER_STACK_BLOCK));
}
