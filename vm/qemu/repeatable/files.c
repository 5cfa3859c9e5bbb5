// SPDX-License-Identifier: GPL-2.0
/*
 * Show the host's files without what differs between two copies of them, or from
 * one day to the next: inode numbers, owners, free space and most times.
 */
#include "qemu/osdep.h"
#include "qemu/timer.h"
#include "vmhost/protocol.h"
#include "repeatable.h"

#define DRAFTS			".*.perf-counter-draft*"
#define BLOCK_SIZE_SHOWN	4096
#define BLOCKS_SHOWN		(1 << 24)

/* Numbers of one length, which a 32-bit stat() can hold. Baselines depend on them. */
#define FIRST_NUMBER		(1 << 29)
#define INODE_SHOWN(number)	(2 * (number) + 3)

struct known_file {
	uint64_t device, inode;
	uint32_t path_hash, number;
	bool is_new;		/* the guest has made it */
	bool is_dated;		/* the guest has changed it, at @date by its own clock */
	struct vmhost_time date;
};

static int64_t guest_start, host_start_ns;
static char **hidden_files;
static int opened_files = -1;

static GHashTable *known_files;
static GHashTable *numbers_used;

static guint hash_file(const void *file)
{
	return ((const struct known_file *)file)->inode;
}

static gboolean is_same_file(const void *first, const void *second)
{
	const struct known_file *a = first, *b = second;

	return a->device == b->device && a->inode == b->inode;
}

static struct known_file *find_file(const struct vmhost_id *id)
{
	struct known_file key = { id->device, id->inode };

	return known_files ? g_hash_table_lookup(known_files, &key) : NULL;
}

/* Go on with what g_str_hash() does. */
static uint32_t add_to_hash(uint32_t hash, const char *text)
{
	while (*text)
		hash = hash * 33 + *text++;
	return hash;
}

/*
 * A file's number comes from the path by which it was first seen, from the current
 * directory or the root. Those have no @parent.
 */
static struct known_file *add_file(const struct vmhost_id *id, const struct vmhost_id *parent,
				   const char *name)
{
	const struct known_file *dir = parent ? find_file(parent) : NULL;
	uint32_t hash = dir ? add_to_hash(add_to_hash(dir->path_hash, "/"), name) : g_str_hash(".");
	uint32_t number = FIRST_NUMBER + hash % FIRST_NUMBER;
	struct known_file *file = g_new(struct known_file, 1);

	while (!g_hash_table_add(numbers_used, GUINT_TO_POINTER(number)))
		number = FIRST_NUMBER + (number * 5 + 1) % FIRST_NUMBER;
	*file = (struct known_file){ id->device, id->inode, hash, number };
	g_hash_table_add(known_files, file);
	return file;
}

/* An old file keeps its second, by which make and Python tell what is up to date. */
void repeatable_steady_attr(struct vmhost_attr *attr, const struct vmhost_id *parent,
			    const char *name)
{
	const struct known_file *file = find_file(&attr->id) ?: add_file(&attr->id, parent, name);
	int64_t changed = attr->mtime.sec * NANOSECONDS_PER_SECOND + attr->mtime.nsec;

	attr->number = INODE_SHOWN(file->number);
	attr->version = (changed + attr->size) | 1;
	if (S_ISDIR(attr->mode)) {
		attr->size = BLOCK_SIZE_SHOWN;
		attr->nlink = !!attr->nlink;
	}
	attr->block_size = REPEATABLE_IO_SIZE;
	attr->blocks = DIV_ROUND_UP(attr->size, 512);

	if (file->is_dated)
		attr->mtime = file->date;
	else if (S_ISDIR(attr->mode) || changed > host_start_ns)
		attr->mtime = (struct vmhost_time){ guest_start };
	else
		attr->mtime.nsec = 0;
	attr->atime = attr->mtime;
	attr->ctime = attr->mtime;
}

/* Who owns a checkout differs from one machine to the next. Call this after the above. */
void repeatable_steady_owner(struct vmhost_attr *attr)
{
	if (find_file(&attr->id)->is_new)
		return;
	attr->uid = 0;
	attr->gid = 0;
}

void repeatable_steady_statfs(struct vmhost_statfs *fs)
{
	*fs = (struct vmhost_statfs){
		.block_size = BLOCK_SIZE_SHOWN,
		.blocks = BLOCKS_SHOWN,
		.free_blocks = BLOCKS_SHOWN,
		.available_blocks = BLOCKS_SHOWN,
		.max_name = NAME_MAX,
	};
}

void repeatable_set_date(const struct vmhost_id *id, const struct vmhost_time *date)
{
	struct known_file *file = find_file(id);

	if (!file)
		return;
	file->is_dated = true;
	file->date = *date;
}

/* The host may or may not have given it the inode of one that was removed. */
void repeatable_note_new_file(int fd, const struct vmhost_id *parent, const char *name,
			      const struct vmhost_time *date)
{
	struct vmhost_id id = {};
	struct stat st;

	if (!known_files || fstat(fd, &st))
		return;
	id.device = st.st_dev;
	id.inode = st.st_ino;
	add_file(&id, parent, name)->is_new = true;
	repeatable_set_date(&id, date);
}

/* @link is a descriptor's, in /proc. */
void repeatable_note_open(const char *link)
{
	g_autofree char *path = opened_files >= 0 ? g_file_read_link(link, NULL) : NULL;

	if (path)
		dprintf(opened_files, "%s%c", path, '\0');
}

static bool hides_place(int dir, const char *name)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct stat st;

	if (fstat(dir, &st))
		return false;
	g_string_printf(text, "%ju-%ju-", (uintmax_t)st.st_dev, (uintmax_t)st.st_ino);
	for (; *name; name++)
		g_string_append_printf(text, "%02x", (unsigned char)*name);
	return g_strv_contains((const char **)hidden_files, text->str);
}

/* Another run of perf-counter may be writing a draft, or have left one behind. */
bool repeatable_hides(const struct vmhost_id *id, int dir, const char *name)
{
	g_autofree char *text = g_strdup_printf("%llu-%llu", id->device, id->inode);

	return g_strv_contains((const char **)hidden_files, text) || hides_place(dir, name) ||
	       g_pattern_match_simple(DRAFTS, name);
}

/*
 * @date is when the guest's clock starts. @hidden names the files that no listing
 * shows, between colons: each as "DEVICE-INODE", or as those of its directory and "-NAME" in
 * hexadecimal. The path of each file that the guest opens is written to @opened_fd, with a NUL.
 */
void repeatable_start_files(int64_t date, const char *hidden, int opened_fd)
{
	guest_start = date;
	host_start_ns = g_get_real_time() * SCALE_US;
	hidden_files = g_strsplit(hidden, ":", 0);
	opened_files = opened_fd;
	known_files = g_hash_table_new_full(hash_file, is_same_file, g_free, NULL);
	numbers_used = g_hash_table_new(NULL, NULL);
}
