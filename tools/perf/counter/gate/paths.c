// SPDX-License-Identifier: GPL-2.0
#include <ar.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "gate/paths.h"
#include "util/util.h"

const char *path_below(const char *path, const char *directory)
{
	size_t length = strcmp(directory, "/") ? strlen(directory) : 0;

	if (strncmp(path, directory, length) || (path[length] && path[length] != '/'))
		return NULL;
	return path + length;
}

bool path_is_of_system(const char *path, const char *project)
{
	static const char *const directories[] = {
		"/usr", "/lib", "/lib32", "/lib64", "/bin", "/opt", "/nix",
	};

	if (project && strcmp(project, "/") && path_below(path, project))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(directories); i++)
		if (path_below(path, directories[i]))
			return true;
	return false;
}

void path_make_parents(const char *path)
{
	char *parent = xstrdup(path);

	for (char *slash = parent; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(parent, 0777);
		*slash = '/';
	}
	free(parent);
}

/* To open a FIFO would block. */
static FILE *open_regular(const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISREG(st.st_mode) ? fopen(path, "re") : NULL;
}

bool path_is_compiled(const char *path)
{
	FILE *file = open_regular(path);
	char start[SARMAG];
	bool is_read = file && fread(start, sizeof(start), 1, file);

	if (file)
		fclose(file);
	return is_read && (!memcmp(start, ELFMAG, SELFMAG) || !memcmp(start, ARMAG, SARMAG));
}

int64_t path_checksum(const char *path)
{
	FILE *file = open_regular(path);
	unsigned char piece[64 << 10];
	uint32_t sum = 0;
	size_t size;

	if (!file)
		return -1;
	while ((size = fread(piece, 1, sizeof(piece), file)))
		sum = crc32(sum, piece, size);
	fclose(file);
	return sum;
}
