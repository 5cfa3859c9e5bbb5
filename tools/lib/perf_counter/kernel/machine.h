/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* What the kernel and the CPU say about themselves. */
#ifndef LIBPC_KERNEL_MACHINE_H
#define LIBPC_KERNEL_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#define PMU_DIR		"/sys/devices/system/cpu/perf_counters/"

/* Read a small file, less its last newline. */
bool libpc_read_text(const char *path, char *text, size_t size);
long long libpc_read_number(const char *path, long long otherwise);

/* Whether the CPU has cores of several kinds. */
bool libpc_is_hybrid(void);

/* %PERF_COUNTER_MODELLED and %PERF_COUNTER_SIMULATED, if they hold of @config here. */
unsigned int libpc_emulation_flags(__u64 config);

#endif /* LIBPC_KERNEL_MACHINE_H */
