/* SPDX-License-Identifier: GPL-2.0 */
/* A guest of perf-counter-vm that must repeat gets its programs' random numbers from the host. */
#ifndef _LINUX_VMHOST_H
#define _LINUX_VMHOST_H

#include <linux/types.h>

struct iov_iter;

#ifdef CONFIG_VMHOST_FS
extern bool vmhost_repeatable;
#else
#define vmhost_repeatable false
#endif

ssize_t vmhost_random(struct iov_iter *to);

#endif /* _LINUX_VMHOST_H */
