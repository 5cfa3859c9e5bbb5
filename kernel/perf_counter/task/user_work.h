/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a thread does for its counters on its way back to user mode, as
 * sample/request.h has asked it to.
 */
#ifndef _PERF_COUNTER_TASK_USER_WORK_H
#define _PERF_COUNTER_TASK_USER_WORK_H

#include <linux/types.h>

void perf_counter_user_work(struct callback_head *work);

#endif /* _PERF_COUNTER_TASK_USER_WORK_H */
