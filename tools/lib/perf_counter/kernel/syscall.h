/* SPDX-License-Identifier: GPL-2.0 */
/* The bare system call, and what can be asked of it. */
#ifndef LIBPC_KERNEL_SYSCALL_H
#define LIBPC_KERNEL_SYSCALL_H

#include <perf_counter/event.h>

/* 0 if @fd is a native counter, else -EBADF. */
int libpc_check_counter(int fd, struct perf_counter_error *error);

#endif /* LIBPC_KERNEL_SYSCALL_H */
