/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* The bare system call, and what can be asked of it. */
#ifndef LIBPC_KERNEL_SYSCALL_H
#define LIBPC_KERNEL_SYSCALL_H

#include <perf_counter/event.h>

#include "kernel/scope.h"

/* The perf_counter_abi_version() that has exclude_guest. */
#define ABI_OF_GUESTS	3

/* As perf_counter_open(). */
int libpc_native_open(struct perf_counter_hw_event *hw, struct scope scope, int group_fd);

/* 0 if @fd is a native counter, else -EBADF. */
int libpc_check_counter(int fd, struct perf_counter_error *error);

#endif /* LIBPC_KERNEL_SYSCALL_H */
