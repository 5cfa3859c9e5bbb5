/* SPDX-License-Identifier: GPL-2.0 */
/* Library 1.0 as the programs that were built against it know it. This must never change. */
#ifndef RELEASE_1_0_H
#define RELEASE_1_0_H

#include <linux/types.h>

struct group {
	void		*reader;
	unsigned int	shift;
	__aligned_u64	raise;
};

/* It follows the group at 4096 bytes. */
struct page {
	__u32	lock;
	__s32	index;
	__u64	offset;
};

struct values {
	__u64	nr, time_enabled, time_running, count[32];
};

struct region {
	const void	*group;
	unsigned int	next;
	int		result[5];
	struct values	mark[5];
};

struct event {
	__u64	hw[16];
	__u32	flags;
	char	name[252];
};

struct error {
	int	code;
	char	message[508];
};

struct group *perf_counter_group_open(const char *names, struct error *error);
int perf_counter_parse(const char *text, struct event **events, struct error *error);
int __perf_counter_read(const struct group *group, __u64 *count);
void __perf_counter_region_init(struct region *region, const struct group *group);
void perf_counter_region_end(struct region *region);
int perf_counter_region_values(const struct region *region, unsigned int flags,
			       struct values *values);

#endif /* RELEASE_1_0_H */
