/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A booted machine in a file, from which the same emulator with the same options
 * can resume. It has the memory, the devices, and the kernel's translated code.
 */
#ifndef I386_SNAPSHOT_H
#define I386_SNAPSHOT_H

#include "guest.h"

/* device.c */
void snapshot_reach(enum snapshot_stage stage);

/* memory.c. Both leave @fd where the rest of the snapshot starts. */
bool snapshot_save_memory(int fd);
bool snapshot_load_memory(int fd);

/* code.c */
void snapshot_start_code(CPUState *cpu);
void snapshot_save_code(QEMUFile *file);
void snapshot_load_code(QEMUFile *file);
TranslationBlock *snapshot_take_block(uint64_t address, const void *bytes, uint64_t cs_base,
				      uint32_t flags, uint32_t cflags);

#endif
