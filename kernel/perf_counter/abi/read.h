/* SPDX-License-Identifier: GPL-2.0 */
/*
 * read(): one count or a group's, summed over inherited copies.
 */
#ifndef _PERF_COUNTER_ABI_READ_H
#define _PERF_COUNTER_ABI_READ_H

#include <linux/fs.h>

ssize_t perf_counter_read(struct file *file, char __user *buf, size_t size, loff_t *pos);

#endif /* _PERF_COUNTER_ABI_READ_H */
