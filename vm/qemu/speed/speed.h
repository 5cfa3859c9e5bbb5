/* SPDX-License-Identifier: GPL-2.0 */
/* Faster ways to do what QEMU does anyway: what its translator calls. */
#ifndef I386_SPEED_H
#define I386_SPEED_H

#include "cpu.h"
#include "tcg/tcg.h"

#define HELPER_H "speed/helpers.h.inc"
#include "exec/helper-proto.h.inc"
#include "exec/helper-gen.h.inc"
#undef HELPER_H

#endif
