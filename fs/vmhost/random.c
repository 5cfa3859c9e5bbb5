// SPDX-License-Identifier: GPL-2.0
/* In the place of the kernel's own, for getrandom(), /dev/random and /dev/urandom. */
#include <linux/sched/signal.h>
#include <linux/uio.h>

#include "vmhost.h"

/* A signal ends it only after a page, as it does the kernel's. */
ssize_t vmhost_random(struct iov_iter *to)
{
	struct vmhost_request request = { .op = VMHOST_RANDOM };
	ssize_t done, total = 0;

	do {
		done = vmhost_read_piece(&request, to, PAGE_SIZE);
		total += max_t(ssize_t, done, 0);
		cond_resched();
	} while (done == PAGE_SIZE && iov_iter_count(to) && !signal_pending(current));
	return total ?: done;
}
