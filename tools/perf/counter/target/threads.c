// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "target/threads.h"

/* @key is one of the lines that follow State, whose letter goes to *@letter. */
static pid_t status_of_live_thread(pid_t tid, const char *key, char *letter)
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
	if (letter)
		*letter = state;
	return strchr("XZ", state) ? 0 : value;
}

pid_t process_of(pid_t tid)
{
	return status_of_live_thread(tid, "Tgid:", NULL);
}

char state_of(pid_t tid)
{
	char letter;

	return status_of_live_thread(tid, "Tgid:", &letter) ? letter : 0;
}

pid_t parent_of(pid_t pid)
{
	return status_of_live_thread(pid, "PPid:", NULL);
}

DIR *open_threads(pid_t pid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	return opendir(path);
}

FILE *open_of_thread(pid_t pid, pid_t tid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", pid, tid, name);
	return fopen(path, "re");
}

pid_t next_number(DIR *dir)
{
	const struct dirent *entry;

	if (!dir)
		return 0;
	while ((entry = readdir(dir))) {
		pid_t number = atoi(entry->d_name);

		if (number > 0)
			return number;
	}
	closedir(dir);
	return 0;
}

pid_t next_thread(DIR *threads, pid_t *tgid)
{
	pid_t tid;

	while ((tid = next_number(threads))) {
		*tgid = process_of(tid);
		if (*tgid)
			break;
	}
	return tid;
}

/* The kernel checks the same right before it reads this link, if there is one. */
bool may_watch(pid_t pid)
{
	char path[32], byte;

	snprintf(path, sizeof(path), "/proc/%d/exe", pid);
	return readlink(path, &byte, 1) >= 0 || errno != EACCES;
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
