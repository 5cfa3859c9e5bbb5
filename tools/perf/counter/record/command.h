/* SPDX-License-Identifier: GPL-2.0 */
/* Suits a recording to the runtime of its command. */
#ifndef RECORD_COMMAND_H
#define RECORD_COMMAND_H

#include "record/options.h"

/* Changes @options and our environment, before @command is forked. It may be empty. */
void suit_command(struct sampling_options *options, char *const *command);

#endif /* RECORD_COMMAND_H */
