/* SPDX-License-Identifier: GPL-2.0 */
/* Tells functions apart, and gives each a name that shows it. */
#ifndef SYMBOLS_FRAMES_H
#define SYMBOLS_FRAMES_H

#include "symbols/object.h"

/* Zeroed, it is empty. */
struct frames {
	bool keep_mangled;

	struct frame *list;
	struct hash by_function;
	struct hash by_signature;
	struct hash sites;
	struct strings strings;
};

const struct frame *frames_get(struct frames *frames, const struct object *object,
			       const struct function *function);
const struct frame_site *frames_site(struct frames *frames, const struct frame *frame,
				     const char *source);
void frames_label(struct frames *frames);
void frames_free(struct frames *frames);

void frame_init(struct frame *frame, const struct object *object, const char *symbol,
		const char *label);
struct place *place_new(size_t depth);
char *frame_key(const struct frame *frame);

#endif /* SYMBOLS_FRAMES_H */
