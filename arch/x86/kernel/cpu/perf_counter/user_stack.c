// SPDX-License-Identifier: GPL-2.0
/*
 * What a sample takes from the stack of user code.
 */
#include <linux/perf_counter_pmu.h>
#include <linux/ptrace.h>
#include <linux/uaccess.h>

/* A frame is the caller's frame pointer, then the return address. */
static bool next_frame(unsigned long *fp, u64 *ip, bool wide)
{
	const void __user *from = (const void __user *)*fp;
	u64 frame64[2];
	u32 frame32[2];

	if (wide ? copy_from_user_nmi(frame64, from, sizeof(frame64)) :
		   copy_from_user_nmi(frame32, from, sizeof(frame32)))
		return false;

	*fp = wide ? frame64[0] : frame32[0];
	*ip = wide ? frame64[1] : frame32[1];
	return *ip;
}

unsigned int arch_perf_counter_user_frames(struct pt_regs *regs, u64 *ips, unsigned int max)
{
	bool wide = user_64bit_mode(regs);
	unsigned long fp = wide ? regs->bp : (u32)regs->bp;
	unsigned int nr = 0;

	ips[nr++] = regs->ip;
	while (nr < max && fp && next_frame(&fp, &ips[nr], wide))
		nr++;
	return nr;
}
