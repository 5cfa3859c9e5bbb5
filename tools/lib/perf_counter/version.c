// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <perf_counter/version.h>

const char *perf_counter_version(void)
{
	return VERSION;
}
