/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Raw events, as perf spells them: "r01c4" and "cpu/event=0xc4,umask=1/". For one
 * kind of core, "cpu_core/" or "cpu_atom/" stands for "cpu/".
 */
#ifndef LIBPC_NAMES_RAW_H
#define LIBPC_NAMES_RAW_H

#include <perf_counter/event.h>

/*
 * Fill in @hw, and @label, of NAME_BYTES, from a "name=" term. For a name of
 * another form this gives -ENOENT, and leaves @error alone.
 */
int libpc_raw_find(const char *name, struct perf_counter_hw_event *hw, char *label,
		   struct perf_counter_error *error);

#endif /* LIBPC_NAMES_RAW_H */
