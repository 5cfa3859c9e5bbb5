/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* The letters that follow a name or a group, as in "cycles:upp". A set of them is a mask. */
#ifndef LIBPC_NAMES_MODIFIERS_H
#define LIBPC_NAMES_MODIFIERS_H

#include <perf_counter/event.h>

enum modifier {
	MODIFIER_USER		= 1U << 0,
	MODIFIER_KERNEL		= 1U << 1,
	MODIFIER_NO_IRQ		= 1U << 2,
	MODIFIER_PINNED		= 1U << 3,
	MODIFIER_EXCLUSIVE	= 1U << 4,
	MODIFIER_PRECISE	= 7U << 5,	/* a bit for each "p" */
	MODIFIER_MOST_PRECISE	= 1U << 8,
	MODIFIER_GUEST		= 1U << 9,
	MODIFIER_HOST		= 1U << 10,
};

#define MODE_MODIFIERS		(MODIFIER_USER | MODIFIER_KERNEL)
#define SIDE_MODIFIERS		(MODIFIER_GUEST | MODIFIER_HOST)
#define LEADER_MODIFIERS	(MODIFIER_PINNED | MODIFIER_EXCLUSIVE)

/* 0 unless all of @text is modifiers. */
unsigned int libpc_parse_modifiers(const char *text);

/* Fail with -EINVAL, because @text is not. */
int libpc_bad_modifiers(const char *text, struct perf_counter_error *error);

/* Decide what becomes of guests, given an event's own @modifiers, before they are applied. */
void libpc_default_to_host(struct perf_counter_event *event, unsigned int modifiers);

void libpc_apply_modifiers(struct perf_counter_event *event, unsigned int modifiers);

/* This adds 12 bytes at most. */
void libpc_append_modifiers(char *name, unsigned int modifiers);

#endif /* LIBPC_NAMES_MODIFIERS_H */
