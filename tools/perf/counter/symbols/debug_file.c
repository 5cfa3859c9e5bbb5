// SPDX-License-Identifier: GPL-2.0
/*
 * For a build ID that it does not find, dwfl_standard_find_debuginfo() loads the
 * client of debuginfod. That takes 16 million instructions, as many as all the
 * names of a short recording, and would tell a server what was profiled.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "symbols/debug_file.h"
#include "symbols/locate.h"
#include "util/util.h"

/* Takes over @path. */
static int try_path(char *path, const struct build_id *id, char **found)
{
	int fd = open_with_build_id(path, id);

	if (fd < 0)
		free(path);
	else
		*found = path;
	return fd;
}

static int follow_link(const char *root, const char *path, const char *link,
		       const struct build_id *id, char **found)
{
	int len = basename(path) - path, root_len = strlen(root), fd;

	fd = try_path(xasprintf("%.*s%s", len, path, link), id, found);
	if (fd < 0)
		fd = try_path(xasprintf("%.*s.debug/%s", len, path, link), id, found);
	if (fd < 0 && len > root_len)
		fd = try_path(xasprintf("%s" SYSTEM_DEBUG_FILES "%.*s%s", root, len - root_len,
					path + root_len, link), id, found);
	return fd;
}

int debug_file_find(struct Dwfl_Module *module, void **root, const char *name, Dwarf_Addr base,
		    const char *path, const char *link, GElf_Word crc, char **found)
{
	const unsigned char *bytes;
	struct build_id id = {};
	GElf_Addr address;
	int size = dwfl_module_build_id(module, &bytes, &address), fd;

	/* Then only the link's checksum can tell, which libdw knows how to check. */
	if (size <= 0 || size > BUILD_ID_MAX) {
		if (!link || !crc)
			return -1;
		unsetenv("DEBUGINFOD_URLS");
		return dwfl_standard_find_debuginfo(module, root, name, base, path, link, crc,
						    found);
	}
	fd = dwfl_build_id_find_debuginfo(module, root, name, base, path, link, crc, found);
	if (fd >= 0 || !link || !path)
		return fd;
	id.size = size;
	memcpy(id.bytes, bytes, size);
	return follow_link(*root, path, link, &id, found);
}
