/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * libperf_counter: count and sample events. It counts through perf_events on a
 * kernel that lacks perf_counter_open().
 *
 * A function that returns int gives a negative errno value when it fails, and
 * one that returns a pointer gives NULL. None prints or exits. What is inline or
 * a macro is also exported under the same name, for other languages.
 */
#ifndef LIBPERF_COUNTER_PERF_COUNTER_H
#define LIBPERF_COUNTER_PERF_COUNTER_H

#include <perf_counter/backend.h>
#include <perf_counter/cgroup.h>
#include <perf_counter/event.h>
#include <perf_counter/group.h>
#include <perf_counter/mark.h>
#include <perf_counter/pmu.h>
#include <perf_counter/ring.h>
#include <perf_counter/version.h>

#endif /* LIBPERF_COUNTER_PERF_COUNTER_H */
