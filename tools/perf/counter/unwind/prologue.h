/* SPDX-License-Identifier: GPL-2.0 */
/*
 * /proc gives only the instruction and stack pointers of a thread that sleeps. A frame
 * that its table finds by bp must then be measured, by reading its function from the start.
 */
#ifndef UNWIND_PROLOGUE_H
#define UNWIND_PROLOGUE_H

#include "unwind/walk.h"

/* Return: how far bp lies above sp at @ip, or -1 if that varies or cannot be told. */
int64_t prologue_measure(const struct walk *walk, uint64_t ip);

#endif /* UNWIND_PROLOGUE_H */
