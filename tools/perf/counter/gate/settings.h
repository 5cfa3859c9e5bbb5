/* SPDX-License-Identifier: GPL-2.0 */
/* Whether two runs are of the same command, on the same machine, with the same variables. */
#ifndef GATE_SETTINGS_H
#define GATE_SETTINGS_H

#include "gate/benchmark.h"

/* @text is as for --env. Of a variable that is passed on by name, the value is not kept. */
void settings_add_variable(struct benchmark *benchmark, const char *text);

/* Each returns NULL, or what differs, which the caller frees. The second includes the first. */
char *settings_command_difference(const struct benchmark *old, const struct benchmark *new);
char *settings_difference(const struct benchmark *old, const struct benchmark *new);

/* Whether both have times, and of one model. If not, they still have what is counted exactly. */
bool settings_share_model(const struct benchmark *old, const struct benchmark *new);

#endif /* GATE_SETTINGS_H */
