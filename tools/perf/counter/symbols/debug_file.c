// SPDX-License-Identifier: GPL-2.0
/* libdw's own search needs a module with its symbols, and always loads the client of debuginfod. */
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "symbols/debug_file.h"
#include "symbols/debuginfod.h"
#include "symbols/locate.h"
#include "util/util.h"

struct wanted {
	const void *build_id;	/* all of it, however long */
	ssize_t id_size;	/* 0 or less if there is none */
	const char *link;	/* its name, or NULL */
	GElf_Word checksum;	/* of the whole file, which serves if there is no build ID */
};

static bool is_wanted(const struct wanted *wanted, int fd)
{
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	const void *bytes;
	size_t size;
	bool is_it;

	if (wanted->id_size > 0) {
		is_it = dwelf_elf_gnu_build_id(elf, &bytes) == wanted->id_size &&
			!memcmp(bytes, wanted->build_id, wanted->id_size);
	} else {
		bytes = elf_rawfile(elf, &size);
		is_it = bytes && crc32_z(0, bytes, size) == wanted->checksum;
	}
	elf_end(elf);
	return is_it;
}

/* Return: @fd, unless it is another file. */
static int verify(const struct wanted *wanted, int fd)
{
	if (fd < 0 || is_wanted(wanted, fd))
		return fd;
	close(fd);
	return -1;
}

/* Takes over @path. */
static int try_path(const struct wanted *wanted, char *path, char **found)
{
	int fd = verify(wanted, open_regular(AT_FDCWD, path));

	if (fd < 0)
		free(path);
	else
		*found = path;
	return fd;
}

static int try_build_id(const struct debug_search *search, const struct wanted *wanted,
			char **found)
{
	char *name = build_id_path(wanted->build_id, wanted->id_size);
	int fd = try_path(wanted, xasprintf("%s" SYSTEM_DEBUG_FILES "/.build-id/%s.debug",
					    search->root, name), found);

	free(name);
	return fd;
}

static int follow_link(const struct debug_search *search, const struct wanted *wanted, char **found)
{
	const char *root = search->root, *path = search->path, *link = wanted->link;
	int len = basename(path) - path, root_len = strlen(root), fd = -1;

	if (*link == '/')
		return try_path(wanted, xasprintf("%s%s", root, link), found);
	/* A debug file may have the program's name, and the program has the same build ID. */
	if (strcmp(link, path + len))
		fd = try_path(wanted, xasprintf("%.*s%s", len, path, link), found);
	if (fd < 0)
		fd = try_path(wanted, xasprintf("%.*s.debug/%s", len, path, link), found);
	if (fd < 0 && len > root_len)
		fd = try_path(wanted, xasprintf("%s" SYSTEM_DEBUG_FILES "%.*s%s", root,
						len - root_len, path + root_len, link), found);
	return fd;
}

static int open_wanted(const struct debug_search *search, const struct wanted *wanted, char **found)
{
	int fd = wanted->id_size > 0 ? try_build_id(search, wanted, found) : -1;

	if (fd < 0 && wanted->link)
		fd = follow_link(search, wanted, found);
	if (fd < 0 && wanted->id_size > 0 && search->may_fetch)
		fd = verify(wanted, debuginfod_fetch(FETCH_DEBUG_FILE, wanted->build_id,
						     wanted->id_size));
	return fd;
}

int debug_file_open(const struct debug_search *search, Elf *program, char **found)
{
	struct wanted wanted = {};

	wanted.id_size = dwelf_elf_gnu_build_id(program, &wanted.build_id);
	wanted.link = dwelf_elf_gnu_debuglink(program, &wanted.checksum);
	return open_wanted(search, &wanted, found);
}

int debug_file_open_shared(const struct debug_search *search, Dwarf *dwarf, char **found)
{
	struct wanted wanted = {};

	wanted.id_size = dwelf_dwarf_gnu_debugaltlink(dwarf, &wanted.link, &wanted.build_id);
	return wanted.id_size > 0 ? open_wanted(search, &wanted, found) : -1;
}
