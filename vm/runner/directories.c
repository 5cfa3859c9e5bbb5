// SPDX-License-Identifier: GPL-2.0
/* The directories that the guest may change: the current one and the temporary ones. */
#include <fcntl.h>
#include <stdlib.h>

#include "runner.h"

/* The current one, and then those that lie within none before them. */
static const char *dirs[1 + MAX_TEMPORARY];
static size_t nr_dirs;

static bool is_within_any(const char *path)
{
	for (size_t i = 0; i < nr_dirs; i++)
		if (path_within(path, dirs[i]))
			return true;
	return false;
}

/* This reads the environment. */
void directories_find(const char *cwd)
{
	const char *temporary[MAX_TEMPORARY] = { "/tmp", "/var/tmp", getenv("TMPDIR") };

	dirs[nr_dirs++] = cwd;
	for (size_t i = 0; i < ARRAY_SIZE(temporary); i++) {
		const char *dir = real_directory(temporary[i]);

		if (dir && strcmp(dir, "/") && !is_within_any(dir))
			dirs[nr_dirs++] = dir;
	}
}

/* Whether @dir lies within one of them, or one of them within @dir. */
bool directories_overlap(const char *dir)
{
	for (size_t i = 0; i < nr_dirs; i++)
		if (path_within(dirs[i], dir))
			return true;
	return is_within_any(dir);
}

void directories_send(struct link *link)
{
	for (size_t i = 0; i < nr_dirs; i++)
		link_send_string(link, i ? MSG_TEMPORARY : MSG_CWD, dirs[i]);
}

/* Return descriptors for QEMU, as "CURRENT:OTHER:...". */
const char *directories_open_writable(const struct options *options)
{
	const char *list = "";

	for (size_t i = 0; i < (options->discard_tmp ? 1 : nr_dirs); i++) {
		int fd = open(dirs[i], O_PATH);

		if (fd < 0)
			die("%s", dirs[i]);
		list = format("%s%s%d", list, i ? ":" : "", fd);
	}
	return list;
}
