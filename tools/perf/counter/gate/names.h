/* SPDX-License-Identifier: GPL-2.0 */
/* The function that is at an address, under a name that the next build will have too. */
#ifndef GATE_NAMES_H
#define GATE_NAMES_H

#include "gate/guest.h"

/* A compiler's output at run time, the vDSO, and programs that lived only in /tmp. */
#define NO_FILE		"[no file]"
#define NO_FUNCTION	"[unknown]"

/* Two are the same if their pointers are. */
struct code_name {
	const char *file, *function;
	bool is_users;		/* and not a library's or a runtime's */
};

struct names *names_new(const struct guest_report *report);

/* Tell of all code that ran before asking for any name. */
void names_place(struct names *names, uint64_t address, uint32_t checksum);

const struct code_name *names_find(struct names *names, uint64_t address, uint32_t checksum);
void names_free(struct names *names);

#endif /* GATE_NAMES_H */
