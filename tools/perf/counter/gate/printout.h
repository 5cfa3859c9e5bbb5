/* SPDX-License-Identifier: GPL-2.0 */
/* What a command has printed, as each harness reads it. */
#ifndef GATE_PRINTOUT_H
#define GATE_PRINTOUT_H

#include "gate/harness.h"
#include "gate/totals.h"

struct finding {
	struct timed timed;
	const struct harness *harness;
	uint32_t process;
};

/* Return an array of struct finding, in the order of printing. Names are kept in @strings. */
struct buffer printout_read(const struct totals *totals, struct strings *strings);

#endif /* GATE_PRINTOUT_H */
