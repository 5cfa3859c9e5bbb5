/* SPDX-License-Identifier: GPL-2.0 */
/* A timeline of each thread, in the "processed" format of the Firefox Profiler. */
#ifndef REPORT_FIREFOX_H
#define REPORT_FIREFOX_H

#include <stdio.h>

#include "report/profile.h"

/* @profile was made with a timeline, and its event at @index has samples. */
void firefox_print(FILE *out, struct profile *profile, size_t index);

#endif /* REPORT_FIREFOX_H */
