/* SPDX-License-Identifier: GPL-2.0 */
/* perf's --control: a program switches the counting by writing "enable" and "disable". */
#ifndef STAT_CONTROL_H
#define STAT_CONTROL_H

#include <stdbool.h>
#include <stddef.h>

struct control {
	bool	wanted;
	int	commands;	/* -1 once it has no writer */
	int	answers;	/* or -1 */
	char	word[32];	/* the start of a command */
	size_t	length;
};

/* Take "fd:N[,N]" or "fifo:PATH[,PATH]", or die. */
void control_open(struct control *control, const char *how);

/* The descriptor to poll, or -1. */
static inline int control_fd(const struct control *control)
{
	return control->wanted ? control->commands : -1;
}

/* Read once. Call @turn for each "enable" and "disable", and then acknowledge it. */
void control_serve(struct control *control, void (*turn)(void *arg, bool on), void *arg);

#endif /* STAT_CONTROL_H */
