/* SPDX-License-Identifier: GPL-2.0 */
/* Lend the host's MXCSR to the guest. */
#ifndef I386_SPEED_MXCSR_H
#define I386_SPEED_MXCSR_H

#include "cpu.h"

void speed_enter(CPUX86State *env);
void speed_leave(CPUX86State *env);
void speed_load_mxcsr(CPUX86State *env);
void speed_gather_mxcsr(CPUX86State *env);

#endif
