// SPDX-License-Identifier: GPL-2.0
/*
 * The entries of a directory, as they were when the guest last started from the
 * first. Its place among them is an index, which a 32-bit program can hold.
 */
#include "qemu/osdep.h"
#include <dirent.h>
#include "repeatable/repeatable.h"
#include "host.h"

static int compare_entries(const void *a, const void *b)
{
	return strcmp((*(struct dirent64 **)a)->d_name, (*(struct dirent64 **)b)->d_name);
}

static int read_listing(struct handle *dir)
{
	uint64_t piece[4096];
	ssize_t size;

	g_clear_pointer(&dir->listing, g_ptr_array_unref);
	dir->listing = g_ptr_array_new_with_free_func(g_free);
	lseek(dir->fd, 0, SEEK_SET);
	while ((size = getdents64(dir->fd, piece, sizeof(piece))) > 0) {
		const struct dirent64 *entry;

		for (ssize_t at = 0; at < size; at += entry->d_reclen) {
			entry = (struct dirent64 *)((char *)piece + at);
			g_ptr_array_add(dir->listing, g_memdup2(entry, entry->d_reclen));
		}
	}
	return or_errno(size);
}

/* Make a listing the same on any file system, and in any copy of the directory. */
static void steady_listing(struct handle *dir)
{
	GPtrArray *all = dir->listing;
	struct vmhost_attr attr;

	g_ptr_array_sort(all, compare_entries);
	dir->listing = g_ptr_array_new_with_free_func(g_free);
	for (guint i = 0; i < all->len; i++) {
		struct dirent64 *entry = all->pdata[i];
		/* The number of the parent would tell where the directory lies. */
		const char *name = strcmp(entry->d_name, "..") ? entry->d_name : ".";

		if (host_describe_entry(dir, name, &attr) ||
		    repeatable_hides(&attr.id, dir->fd, name))
			continue;
		entry->d_ino = attr.number;
		entry->d_type = IFTODT(attr.mode);
		g_ptr_array_add(dir->listing, g_steal_pointer(&all->pdata[i]));
	}
	g_ptr_array_unref(all);
}

int64_t host_list(struct call *call)
{
	const struct vmhost_request *request = &call->request;
	struct handle *dir = call->handle;
	size_t done = 0;

	if (!request->offset || !dir->listing) {
		int error = read_listing(dir);

		if (error)
			return error;
		if (repeatable_clock)
			steady_listing(dir);
	}
	for (uint64_t i = request->offset; i < dir->listing->len; i++) {
		const struct dirent64 *from = dir->listing->pdata[i];
		struct vmhost_entry *to = (struct vmhost_entry *)(call->data + done);
		size_t length = strlen(from->d_name);

		if (done + VMHOST_ENTRY_SIZE(length) > request->data.size)
			break;
		*to = (struct vmhost_entry){ from->d_ino, from->d_type, length };
		memcpy(to->name, from->d_name, length);
		done += VMHOST_ENTRY_SIZE(length);
	}
	return done;
}
