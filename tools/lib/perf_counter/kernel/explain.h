/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* The sentences for a refused open that both back ends use. */
#ifndef LIBPC_KERNEL_EXPLAIN_H
#define LIBPC_KERNEL_EXPLAIN_H

#include <perf_counter/event.h>

#include "kernel/scope.h"

/* As libpc_fail(), with the sentence for @reason or, if there is none, for @code. */
int libpc_refuse(struct perf_counter_error *error, int code, enum perf_counter_reason reason);

/* Why perf_counter_open() refuses this, with errno set. There is no reason if it does not. */
enum perf_counter_reason libpc_ask_reason(struct perf_counter_hw_event hw, struct scope scope,
					  int group_fd);

/* As perf_counter_explain(). */
void libpc_explain(int code, const struct perf_counter_hw_event *hw, struct scope scope,
		   int group_fd, struct perf_counter_error *error);

#endif /* LIBPC_KERNEL_EXPLAIN_H */
