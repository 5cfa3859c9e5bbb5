/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ioctls, which act on a counter and all of its copies.
 */
#ifndef _PERF_COUNTER_ABI_IOCTL_H
#define _PERF_COUNTER_ABI_IOCTL_H

#include <linux/fs.h>

long perf_counter_ioctl(struct file *file, unsigned int cmd, unsigned long arg);

#endif /* _PERF_COUNTER_ABI_IOCTL_H */
