/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a group of either back end with read(). */
#ifndef LIBPC_GROUP_CALL_H
#define LIBPC_GROUP_CALL_H

#include <perf_counter/group.h>

/*
 * Read the group of @nr members that @fd leads, and add that of @second_fd
 * unless it is negative. Returns as perf_counter_group_read(), and keeps errno.
 */
int libpc_read_leaders(int fd, int second_fd, unsigned int nr, struct perf_counter_values *values);

#endif /* LIBPC_GROUP_CALL_H */
