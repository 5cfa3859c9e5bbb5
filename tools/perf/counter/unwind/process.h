/* SPDX-License-Identifier: GPL-2.0 */
/* The memory of a process that is being recorded. */
#ifndef UNWIND_PROCESS_H
#define UNWIND_PROCESS_H

#include <stddef.h>
#include <stdint.h>

/* Return: how many of the @size bytes at @address are now in @data. */
size_t read_process(uint32_t pid, uint64_t address, void *data, size_t size);

#endif /* UNWIND_PROCESS_H */
