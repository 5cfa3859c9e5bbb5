// SPDX-License-Identifier: GPL-2.0
/*
 * Comparing a user's stack with our image of it, which is most of the cost of a
 * sample with a deep stack. A loop of unsafe_get_user() takes five instructions for
 * a word, since it tests each for a fault. These take three, and less than two.
 *
 * Each goes by whole steps, of which there is at least one, and returns the address
 * of the first that differs or cannot be read, or else @end.
 */
#include <linux/perf_counter_pmu.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include <asm/asm.h>
#include <asm/cpufeature.h>
#include <asm/fpu/api.h>

#define VECTOR_STEP	256
/* Less does not pay for saving and restoring the thread's vector registers. */
#define MIN_FOR_VECTORS	SZ_1K

#define SIXTEEN_TIMES	".irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
#define NEXT_STEP	"add %[step], %[at]; add %[step], %[known]; cmp %[end], %[at]; jne 0b\n"

static const void __user *by_words(const void __user *at, const void __user *end,
				   const void *known)
{
	unsigned long word;

	if (!user_read_access_begin(at, end - at))
		return at;
	asm volatile("0:\n"
		     SIXTEEN_TIMES
		     "1:	mov \\i * %c[width](%[at]), %[word]\n"
		     _ASM_EXTABLE_UA(1b, 2f)
		     "	cmp \\i * %c[width](%[known]), %[word]\n"
		     "	jne 2f\n"
		     ".endr\n"
		     NEXT_STEP
		     "2:"
		     : [at] "+&r" (at), [known] "+&r" (known), [word] "=&r" (word)
		     : [end] "r" (end), [width] "i" (sizeof(word)),
		       [step] "i" (PERF_COUNTER_STACK_BLOCK)
		     : "memory");
	user_read_access_end();
	return at;
}

/* This also stops at a page that is not present. */
static const void __user *by_vectors(const void __user *at, const void __user *end,
				     const void *known)
{
	unsigned int equal;

	kernel_fpu_begin();
	pagefault_disable();
	if (user_read_access_begin(at, end - at)) {
		asm volatile("pcmpeqb %%xmm0, %%xmm0\n"
			     "0:\n"
			     SIXTEEN_TIMES
			     "1:	movdqa \\i * 16(%[at]), %%xmm1\n"
			     _ASM_EXTABLE_UA(1b, 2f)
			     "	pcmpeqb \\i * 16(%[known]), %%xmm1\n"
			     "	pand %%xmm1, %%xmm0\n"
			     ".endr\n"
			     "pmovmskb %%xmm0, %[equal]; cmp $0xffff, %[equal]; jne 2f\n"
			     NEXT_STEP
			     "2:"
			     : [at] "+&r" (at), [known] "+&r" (known), [equal] "=&r" (equal)
			     : [end] "r" (end), [step] "i" (VECTOR_STEP)
			     : "memory");
		user_read_access_end();
	}
	pagefault_enable();
	kernel_fpu_end();
	return at;
}

/*
 * Returns the size of the blocks with which both start alike. @size is of whole
 * blocks, and both are aligned to 16 bytes. May sleep.
 */
size_t arch_perf_counter_same_start(const void __user *user, const void *known, size_t size)
{
	const void __user *at = user, *end = user + size;

	if (size >= MIN_FOR_VECTORS && cpu_feature_enabled(X86_FEATURE_XMM2))
		at = by_vectors(user, user + round_down(size, VECTOR_STEP), known);
	if (at != end)
		at = by_words(at, end, known + (at - user));
	return at - user;
}
