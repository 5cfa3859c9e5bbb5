/* SPDX-License-Identifier: GPL-2.0 */
/* The named regions of one run, from the table that the program's marks have filled. */
#ifndef STAT_REGIONS_H
#define STAT_REGIONS_H

#include <stddef.h>
#include <internal/mark_protocol.h>

#include "count/tally.h"

struct region {
	char		*name;		/* UTF-8: in a name that was not, bytes became \xNN */
	uint64_t	calls;
	bool		unbalanced;	/* a begin had no end, or an end no begin */
	struct tally	*tallies;	/* one for each event */
};

/* Sorted by name, with all threads' regions of one name added up. */
struct regions {
	struct region	*list;
	size_t		nr;
};

/* Returns NULL, or why the regions are not whole, which the caller frees. */
char *regions_parse(struct regions *regions, const void *bytes, size_t size, size_t nr_events);
void regions_free(struct regions *regions);

/* The caller frees it. */
char *region_name_in_utf8(const char *name);

#endif /* STAT_REGIONS_H */
