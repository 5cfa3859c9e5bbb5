/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a group, in the cheapest way that is valid. */
#ifndef LIBPC_GROUP_READ_H
#define LIBPC_GROUP_READ_H

#include <perf_counter/group.h>

/* As perf_counter_group_read(), for one who has tried the control page. */
int libpc_read_otherwise(const struct perf_counter_group *group,
			 struct perf_counter_values *values);

#endif /* LIBPC_GROUP_READ_H */
