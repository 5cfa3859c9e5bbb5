/* SPDX-License-Identifier: GPL-2.0 */
/*
 * mmap() of a counter: its control page, and its ring.
 */
#ifndef _PERF_COUNTER_ABI_MMAP_H
#define _PERF_COUNTER_ABI_MMAP_H

#include <linux/fs.h>

int perf_counter_mmap_file(struct file *file, struct vm_area_struct *vma);

#endif /* _PERF_COUNTER_ABI_MMAP_H */
