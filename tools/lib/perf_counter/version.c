// SPDX-License-Identifier: GPL-2.0
#include <perf_counter/version.h>

const char *perf_counter_version(void)
{
	return VERSION;
}
