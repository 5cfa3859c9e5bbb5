/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The file of a counter.
 */
#ifndef _PERF_COUNTER_ABI_FILE_H
#define _PERF_COUNTER_ABI_FILE_H

#include <linux/fs.h>

extern const struct file_operations perf_counter_fops;

#endif /* _PERF_COUNTER_ABI_FILE_H */
