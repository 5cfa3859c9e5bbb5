/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* Reporting a failure, in one sentence that gives its cause and a remedy. */
#ifndef LIBPC_ERROR_H
#define LIBPC_ERROR_H

#include <perf_counter/event.h>

#define __printf(string, first)	__attribute__((__format__(__printf__, string, first)))

#define REASON(cause, remedy)	(cause "; " remedy)

/* Each fills in @error, sets errno, and returns the negative errno value. */
__printf(3, 4) int libpc_fail(struct perf_counter_error *error, int code, const char *format, ...);
int libpc_no_memory(struct perf_counter_error *error);

#endif /* LIBPC_ERROR_H */
