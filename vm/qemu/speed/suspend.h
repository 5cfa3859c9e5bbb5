/* SPDX-License-Identifier: GPL-2.0 */
/* Take the host's MXCSR back from the guest for a while, if this thread has lent it. */
#ifndef I386_SPEED_SUSPEND_H
#define I386_SPEED_SUSPEND_H

void speed_suspend(void);
void speed_resume(void);

static inline void speed_resume_at_end(int *unused)
{
	speed_resume();
}

/* Until the end of the block */
#define SPEED_SUSPEND_GUARD() \
	__attribute__((__cleanup__(speed_resume_at_end))) int speed_guard = (speed_suspend(), 0)

#endif
