/* SPDX-License-Identifier: GPL-2.0 */
/* Serving the marks of a command, as <internal/mark_protocol.h> lays down. */
#ifndef STAT_MARK_SERVER_H
#define STAT_MARK_SERVER_H

#include "count/counters.h"

struct mark_server {
	int	listener;	/* to poll; -1 if nothing is served */
	int	table;		/* -1 until a program marks a region */
	pid_t	command;
};

/* Before @command execs. With 0, nothing is served. */
void mark_server_start(struct mark_server *server, pid_t command);

/* Answer the programs that wait. */
void mark_server_answer(struct mark_server *server, const struct counters *counters);

/* Add the regions to the results. False, after saying why, if one is not whole. */
bool mark_server_finish(struct mark_server *server, const struct counters *counters,
			enum outcome at_best);

#endif /* STAT_MARK_SERVER_H */
