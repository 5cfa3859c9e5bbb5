/* SPDX-License-Identifier: GPL-2.0 */
/* This machine's processor, in perf's words. Each returns a string to free. */
#ifndef PERF_DATA_CPU_H
#define PERF_DATA_CPU_H

char *cpu_brand(void);

/* "VENDOR,FAMILY,MODEL,STEPPING" */
char *cpu_identity(void);

#endif /* PERF_DATA_CPU_H */
