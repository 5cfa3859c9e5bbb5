/* SPDX-License-Identifier: GPL-2.0 */
/* Whole stacks: folded into lines, or drawn as a flame graph. */
#ifndef PROFILE_FLAME_H
#define PROFILE_FLAME_H

#include <stdio.h>

#include "report/profile.h"

/* A stack starts with the command or, if @by_thread, with the thread. */
void flame_print_folded(FILE *out, const struct event_profile *event, bool by_thread);
void flame_print_svg(FILE *out, const struct event_profile *event, bool by_thread);

#endif /* PROFILE_FLAME_H */
