// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "target/threads.h"

/* @key is one of the lines that follow State. */
static pid_t status_of_live_thread(pid_t tid, const char *key)
{
	char line[256], state = 'X';
	pid_t value = 0;
	FILE *status;

	snprintf(line, sizeof(line), "/proc/%d/status", tid);
	status = fopen(line, "re");
	if (!status)
		return 0;
	while (!value && fgets(line, sizeof(line), status)) {
		if (!strncmp(line, "State:\t", 7))
			state = line[7];
		else if (!strncmp(line, key, strlen(key)))
			value = atoi(line + strlen(key));
	}
	fclose(status);
	return strchr("XZ", state) ? 0 : value;
}

pid_t process_of(pid_t tid)
{
	return status_of_live_thread(tid, "Tgid:");
}

pid_t parent_of(pid_t pid)
{
	return status_of_live_thread(pid, "PPid:");
}

DIR *open_threads(pid_t pid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	return opendir(path);
}

pid_t next_thread(DIR *threads, pid_t *tgid)
{
	const struct dirent *entry;

	if (!threads)
		return 0;
	while ((entry = readdir(threads))) {
		pid_t tid = atoi(entry->d_name);

		*tgid = tid ? process_of(tid) : 0;
		if (*tgid)
			return tid;
	}
	closedir(threads);
	return 0;
}

bool process_alive(pid_t pid)
{
	DIR *threads = open_threads(pid);
	pid_t tgid;

	if (!next_thread(threads, &tgid))
		return false;
	closedir(threads);
	return true;
}
