// SPDX-License-Identifier: GPL-2.0
/* Describe this directory's helpers to TCG. */
#include "qemu/osdep.h"
#include "speed.h"

#define HELPER_H "speed/helpers.h.inc"
#include "exec/helper-info.c.inc"
