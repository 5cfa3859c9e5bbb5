/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef LIBPERF_COUNTER_VERSION_H
#define LIBPERF_COUNTER_VERSION_H

#ifdef __cplusplus
extern "C" {
#endif

/* The release of the library that is running, as "MAJOR.MINOR.PATCH". */
const char *perf_counter_version(void);

#ifdef __cplusplus
}
#endif

#endif /* LIBPERF_COUNTER_VERSION_H */
