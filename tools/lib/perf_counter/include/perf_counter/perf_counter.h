/* SPDX-License-Identifier: GPL-2.0 */
/*
 * libperf_counter: count and sample events through perf_counter_open().
 *
 * A function that returns int gives a negative errno value when it fails, and
 * one that returns a pointer gives NULL. None prints or exits.
 */
#ifndef LIBPERF_COUNTER_PERF_COUNTER_H
#define LIBPERF_COUNTER_PERF_COUNTER_H

#include <perf_counter/event.h>
#include <perf_counter/group.h>
#include <perf_counter/ring.h>

#endif /* LIBPERF_COUNTER_PERF_COUNTER_H */
