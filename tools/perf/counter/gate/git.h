/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Copies of a git checkout, with its submodules. Each is a repository that borrows the
 * checkout's objects and tags, so that a build can ask for its version. Nothing is written
 * in the checkout or in its repository. Any failure is fatal.
 */
#ifndef GATE_GIT_H
#define GATE_GIT_H

/* Return the top of the checkout that holds the current directory. Call this first. */
char *git_find_top(void);

/* Return the full name of the commit, or NULL if there is none. */
char *git_find_commit(const char *top, const char *revision);

void git_copy_commit(const char *top, const char *commit, const char *to);

/* Copy the files as they are now, but for those that git ignores and compiled ones. */
void git_copy_work(const char *top, const char *to);

#endif /* GATE_GIT_H */
