/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the names of all sampled addresses into a recording, to outlast their files. */
#ifndef SYMBOLS_KEEP_H
#define SYMBOLS_KEEP_H

#include "symbols/machine.h"

void keep_sample(struct machine *machine, uint32_t pid, uint64_t ip, bool in_kernel,
		 const uint64_t *chain, size_t nr);
void keep_names(struct machine *machine, struct buffer *out);

#endif /* SYMBOLS_KEEP_H */
