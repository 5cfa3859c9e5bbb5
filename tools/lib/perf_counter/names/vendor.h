/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * The vendor's list of events for this CPU, as convert_lists.py has written it from those
 * in Linux's source. It is read by the first name that needs it.
 */
#ifndef LIBPC_NAMES_VENDOR_H
#define LIBPC_NAMES_VENDOR_H

#include <stddef.h>

struct vendor_event {
	const char	*name;
	const char	*pmu;		/* a kind of core, or a sort of PMU */
	const char	*terms;		/* or the name of a generic event */
	const char	*scale;		/* a factor and a unit, or empty */
	const char	*description;
};

/* All of them, sorted by name. There are none for a CPU that the lists lack. */
const struct vendor_event *libpc_vendor_events(size_t *nr);

/* The first of this name, or NULL. */
const struct vendor_event *libpc_vendor_find(const char *name);

/* The one for a kind of core, or for ANY_KIND on a CPU that is no hybrid; or NULL. */
const struct vendor_event *libpc_vendor_find_on(const char *name, int kind);

#endif /* LIBPC_NAMES_VENDOR_H */
