/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the image of a thread's stack is between its captures. It lives in the thread's
 * context, so as to be freed with that. A thread that only a CPU's counter samples has
 * none, so the output keeps the images of a few.
 */
#ifndef _PERF_COUNTER_SAMPLE_STACK_CACHE_H
#define _PERF_COUNTER_SAMPLE_STACK_CACHE_H

#include "sample/stack_image.h"

struct perf_counter_stack *perf_counter_take_image(struct perf_counter *output);
void perf_counter_keep_image(struct perf_counter *output, struct perf_counter_stack *image);
void perf_counter_outdate_image(struct perf_counter *output, struct task_struct *task);
void perf_counter_forget_stack(void);
void perf_counter_free_images(struct perf_counter *output);

#endif /* _PERF_COUNTER_SAMPLE_STACK_CACHE_H */
