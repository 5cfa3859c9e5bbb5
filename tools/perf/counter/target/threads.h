/* SPDX-License-Identifier: GPL-2.0 */
/* Threads and processes, as /proc shows them. */
#ifndef TARGET_THREADS_H
#define TARGET_THREADS_H

#include <dirent.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

/* The process of a thread, or 0 if the thread is gone or a zombie. */
pid_t process_of(pid_t tid);

/* Its letter in ps, such as 'R', or 0 likewise. */
char state_of(pid_t tid);

/* Whether this user has the right to count a process. */
bool may_watch(pid_t pid);

/* The parent of a process, or 0. */
pid_t parent_of(pid_t pid);

/* Whether any thread of it lives. The first one need not. */
bool process_alive(pid_t pid);

/* NULL if there is no such process, which next_thread() accepts. */
DIR *open_threads(pid_t pid);

/* A file in the thread's directory, to be read, or NULL. */
FILE *open_of_thread(pid_t pid, pid_t tid, const char *name);

/* The next name in @dir that is a number, or 0 after closing @dir, which may be NULL. */
pid_t next_number(DIR *dir);

/* The next live thread, with its process, or 0 after closing @threads. */
pid_t next_thread(DIR *threads, pid_t *tgid);

#endif /* TARGET_THREADS_H */
