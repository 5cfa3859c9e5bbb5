/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The file of a counter.
 */
#ifndef _PERF_COUNTER_ABI_FILE_H
#define _PERF_COUNTER_ABI_FILE_H

#include <linux/fs.h>

#include "core/counter.h"

extern const struct file_operations perf_counter_fops;

struct file *perf_counter_new_file(struct perf_counter *counter);

#endif /* _PERF_COUNTER_ABI_FILE_H */
