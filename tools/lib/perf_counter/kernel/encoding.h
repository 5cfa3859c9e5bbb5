/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * What a name says beyond struct perf_counter_hw_event. It lies in the last words of
 * the event's room, so that it goes wherever the event is copied or sent.
 */
#ifndef LIBPC_KERNEL_ENCODING_H
#define LIBPC_KERNEL_ENCODING_H

#include "internal.h"
#include "kernel/cores.h"

/* Types of config that the kernel refuses. The id of the first is the PMU's type. */
#define TYPE_OTHER_PMU		0x7f
#define TYPE_TOOL		0x7e

#define HAS_ENCODING		(1U << 31)	/* among the event's flags */
#define ENCODING_WORD		9

struct core_code {
	__aligned_u64	config;		/* as in struct perf_counter_hw_event */
	__aligned_u64	config1;	/* the second register */
};

struct __attribute__((__may_alias__)) encoding {
	__u8	precise_ip;
	__u8	bp_type;
	/* The kinds of core that have a code of their own. If none, on[0].config1 still holds. */
	__u8	kinds;
	/* The name stands for all PMUs of a sort, of which the config names the first. */
	__u8	all_pmus;
	union {
		struct core_code on[NR_KINDS];
		struct {
			__aligned_u64	config[3];
			double		scale;		/* 0 stands for 1 */
			char		unit[16];
		} pmu;
	};
};

_Static_assert(sizeof(struct perf_counter_hw_event) <= ENCODING_WORD * sizeof(__u64) &&
	       ENCODING_WORD * sizeof(__u64) + sizeof(struct encoding) <=
	       sizeof(((struct perf_counter_event *)0)->__room), "both fit in the room");

static inline const struct encoding *encoding_of(const struct perf_counter_event *event)
{
	static const struct encoding none;

	return event->flags & HAS_ENCODING ? (const void *)&event->__room[ENCODING_WORD] : &none;
}

static inline struct encoding *edit_encoding(struct perf_counter_event *event)
{
	struct encoding *encoding = (void *)&event->__room[ENCODING_WORD];

	if (!(event->flags & HAS_ENCODING))
		memset(encoding, 0, sizeof(*encoding));
	event->flags |= HAS_ENCODING;
	return encoding;
}

static inline bool is_of_other_pmu(const struct perf_counter_event *event)
{
	return has_type(event->hw.config, TYPE_OTHER_PMU);
}

/* Make @event one of the PMU that perf_events calls @type, and return the rest to fill in. */
struct encoding *libpc_set_other_pmu(struct perf_counter_event *event, __u32 type);

/*
 * Make @event one of the core. @codes has an entry for each of @kinds or, if that is 0,
 * one for any core.
 */
void libpc_set_codes(struct perf_counter_event *event, unsigned int kinds,
		     const struct core_code *codes);

/* The kinds of core on which @event can count. */
unsigned int libpc_kinds_of(const struct perf_counter_event *event);

/* The code of @event on one of those, or on ANY_KIND. */
struct core_code libpc_code_on(const struct perf_counter_event *event, int kind);

#endif /* LIBPC_KERNEL_ENCODING_H */
