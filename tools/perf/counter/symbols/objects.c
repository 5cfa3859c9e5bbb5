// SPDX-License-Identifier: GPL-2.0
/* Nothing is read or demangled until a sample needs it. */
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "symbols/binary.h"
#include "symbols/objects.h"
#include "symbols/runtimes.h"
#include "util/output_file.h"
#include "util/util.h"

#define GONE	"it was gone, replaced or out of reach"

/* So many files stay open in case they are needed. Any more are parked until they are. */
#define MAX_OPEN_AHEAD		64

/* A package's files have the time of its build, and it replaces them by renaming. */
#define MIN_PACKAGE_AGE		(24 * 60 * 60)

/* It does not pay to close fewer. */
#define MIN_OPEN_TO_TRIM	8

static enum object_kind kind_of(const struct file_identity *file)
{
	static const char *const memory[] = {
		"//anon", "/anon_hugepage", "/dev/zero", "/memfd:", "/SYSV", "[anon", "[heap]",
		"[stack",
	};

	/* A library can be loaded from a memfd. */
	for (size_t i = 0; !file->build_id.size && i < ARRAY_SIZE(memory); i++) {
		if (starts_with(file->path, memory[i]))
			return OBJECT_MEMORY;
	}
	/* Only the runtime of .NET can name the code that its libraries bring. */
	if (!file->build_id.size && !fnmatch("/*.dll", file->path, 0))
		return OBJECT_MEMORY;
	return *file->path == '/' || !strcmp(file->path, VDSO_NAME) ? OBJECT_FILE : OBJECT_OTHER;
}

static struct object *new_object(struct objects *objects, const struct file_identity *file)
{
	struct strings *strings = &objects->frames.strings;
	struct object *object = xcalloc(1, sizeof(*object));
	const char *name = file->path;

	object->kind = kind_of(file);
	if (!strcmp(name, "//anon"))
		name = "[anon]";
	else if (object->kind == OBJECT_FILE || strstr(name, ".dll"))
		name = basename(name);

	object->file = *file;
	object->fd = -1;
	object->name = strings_intern(strings, name);
	object->runtime = object->kind == OBJECT_FILE ? runtime_of_file(name) : NULL;
	frame_init(&object->rest, object, "[unknown]",
		   strings_take(strings, xasprintf(*name == '[' ? "%s" : "[%s]", name)));
	object->next = objects->list;
	objects->list = object;
	return object;
}

/* A path that was rebuilt during the recording is two objects. */
struct object *objects_get_file(struct objects *objects, const struct file_identity *file)
{
	struct file_identity own = { .inode = file->inode, .device = file->device };
	char *path = without_deleted(file->path);
	struct object *object;
	uint64_t key, words[3] = {};

	own.deleted = strcmp(path, file->path);
	own.path = strings_take(&objects->frames.strings, path);
	if (file->build_id.size && file->build_id.size <= BUILD_ID_MAX) {
		own.id_from_path = file->id_from_path;
		own.build_id.size = file->build_id.size;
		memcpy(own.build_id.bytes, file->build_id.bytes, file->build_id.size);
	}
	memcpy(words, own.build_id.bytes, sizeof(own.build_id.bytes));
	key = hash_mix(hash_mix(words[0], words[1]), words[2] << 8 | own.build_id.size);
	if (kind_of(&own) == OBJECT_FILE && (!own.build_id.size || own.id_from_path))
		key = hash_mix(key, own.inode);

	object = hash_find(&objects->by_file, (uintptr_t)own.path, key);
	if (!object) {
		object = new_object(objects, &own);
		hash_insert(&objects->by_file, (uintptr_t)own.path, key, object);
	}
	return object;
}

/* @id may be NULL. */
struct object *objects_get(struct objects *objects, const char *path, const struct build_id *id)
{
	struct file_identity file = { .path = path };

	if (id)
		file.build_id = *id;
	return objects_get_file(objects, &file);
}

/* For an object that is no file, such as "[ext4]". */
struct object *objects_get_named(struct objects *objects, const char *name, enum object_kind kind)
{
	struct object *object = objects_get(objects, name, NULL);

	object->kind = kind;
	return object;
}

/* The lowest free number is given out, so a high one means that few are left. */
static void take_fd(struct objects *objects, struct object *object, int fd)
{
	struct rlimit limit;

	object->fd = fd;
	if (fd < 0 || object->stays_open)
		return;
	buffer_add(&objects->open, &object, sizeof(object));
	if (buffer_count(&objects->open, object) >= MIN_OPEN_TO_TRIM &&
	    !getrlimit(RLIMIT_NOFILE, &limit) && (rlim_t)fd > limit.rlim_cur / 4 * 3)
		objects->is_crowded = true;
}

static void close_object(struct objects *objects, struct object *object)
{
	if (object->unwind && objects->free_unwind)
		objects->free_unwind(object->unwind);
	object->unwind = NULL;
	if (object->binary) {
		object->was_read = true;
		object->had_details = object_has_details(object);
		object->damage = binary_damage(object->binary) ?: object->damage;
		binary_close(object->binary);
		object->binary = NULL;
		object->loaded = false;
	}
	if (object->fd >= 0)
		close(object->fd);
	object->fd = -1;
	object->searched = false;
}

/*
 * Closes all files if descriptors are short. Each is opened again when it is next needed.
 * Frames and places last, but no binary or unwind table may be in use.
 */
void objects_trim(struct objects *objects)
{
	struct object **open = (void *)objects->open.data;

	if (!objects->is_crowded)
		return;
	for (size_t i = 0; i < buffer_count(&objects->open, *open); i++) {
		if (open[i]->was_reached)
			park_file(&open[i]->parked, open[i]->fd, &open[i]->status);
		close_object(objects, open[i]);
	}
	objects->open.size = 0;
	objects->is_crowded = false;
	objects->nr_trims++;
}

/* Whether it has been found where packages put their files, and has a build ID. */
bool object_is_installed(const struct object *object)
{
	static const char *const places[] = { "/usr/bin/", "/usr/sbin/", "/usr/lib", "/bin/",
					      "/sbin/", "/lib" };

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		if (starts_with(object->file.path, places[i]))
			return object->file.build_id.size && object->was_reached;
	}
	return false;
}

static bool has_changed(const struct object *object, int fd)
{
	struct build_id id = {};
	struct stat st;

	if (!object->file.build_id.size)
		return !object->is_copy && (fstat(fd, &st) || was_written(&st, &object->status));
	/* The start of a file that is being written again says nothing of its end. */
	build_id_of_file(fd, &id);
	return !same_build_id(&id, &object->file.build_id) || fstat(fd, &st) ||
	       (st.st_size < object->status.st_size && object->backup.bytes);
}

static void back_up(const struct objects *objects, struct object *object, int fd, time_t began)
{
	const struct stat *st = &object->status;
	struct statvfs disk;

	if (object->stays_open || *object->file.path != '/' ||
	    (object_is_installed(object) && st->st_mtime < began - MIN_PACKAGE_AGE) ||
	    (!fstatvfs(fd, &disk) && disk.f_flag & ST_RDONLY))
		return;
	backup_make(&object->backup, fd, st, objects->unwinds);
	if (has_changed(object, fd))
		backup_free(&object->backup);
}

/* With no build ID, nothing tells the samples of two programs apart that had the same inode. */
static void doubt_backup(struct object *object)
{
	struct stat st;

	if (object->backup.bytes && !object->file.build_id.size && !stat(object->file.path, &st) &&
	    is_same_file(&st, &object->status) && was_written(&st, &object->status))
		backup_free(&object->backup);
}

/*
 * Gets hold of the file of a new @mapping, while that is still possible. @number is the file's
 * or unknown, and the recording @began at that time.
 */
void object_reach(struct objects *objects, const struct mapping *mapping,
		  struct file_number number, time_t began)
{
	struct object *object = mapping->object;
	int fd;

	doubt_backup(object);
	if (object->kind != OBJECT_FILE || object->was_reached || object->fd >= 0)
		return;
	objects_trim(objects);
	fd = locate_by_number(object->file.path, number, began);
	if (fd < 0)
		fd = locate_in_process(&object->file, mapping->pid, mapping->start, mapping->end);
	object->was_reached = fd >= 0 && !fstat(fd, &object->status);
	object->loaded = false;
	object->missing = fd < 0 ? GONE : NULL;
	if (object->was_reached && objects->backs_up)
		back_up(objects, object, fd, began);
	if (object->was_reached && !object->stays_open &&
	    buffer_count(&objects->open, object) >= MAX_OPEN_AHEAD)
		park_file(&object->parked, fd, &object->status);

	object->searched = !object->parked.bytes;
	if (object->searched)
		take_fd(objects, object, fd);
	else
		close(fd);
}

static struct located find_file(struct objects *objects, struct object *object)
{
	struct located found = {};

	if (object->was_reached) {
		found.fd = unpark_file(&object->parked, object->file.path, &object->status,
				       &object->is_copy);
		found.problem = found.fd < 0 ? GONE : NULL;
		return found;
	}
	found = locate_on_disk(&object->file, &objects->origin, objects->symfs);
	if (found.fd < 0 && strcmp(found.problem, REPLACED)) {
		found.fd = locate_on_server(&object->file);
		found.problem = found.fd < 0 ? found.problem : NULL;
	}
	return found;
}

/* Return: the file that was mapped, which stays the object's until objects_trim(); or -1. */
int object_fd(struct objects *objects, struct object *object)
{
	struct located found;

	if (object->searched || object->kind != OBJECT_FILE)
		return object->fd;
	found = find_file(objects, object);
	object->searched = true;
	take_fd(objects, object, found.fd);
	if (found.problem)
		*(found.fd < 0 ? &object->missing : &object->doubt) =
			strings_intern(&objects->frames.strings, found.problem);
	return object->fd;
}

/* The descriptor keeps its number, which an unwind table may have. */
static bool turn_to_backup(struct objects *objects, struct object *object)
{
	int fd = backup_open(&object->backup, object->status.st_size);

	if (fd < 0)
		return false;
	if (object->fd < 0) {
		take_fd(objects, object, fd);
	} else {
		dup3(fd, object->fd, O_CLOEXEC);
		close(fd);
	}
	object->is_copy = true;
	object->missing = NULL;
	return true;
}

/* The same, before the file is parsed. Holding it does not keep cp from writing into it. */
int object_intact_fd(struct objects *objects, struct object *object)
{
	if (object->was_overwritten)
		return -1;
	if (object_fd(objects, object) >= 0 &&
	    (!object->was_reached || !has_changed(object, object->fd)))
		return object->fd;
	if (turn_to_backup(objects, object) || object->fd < 0)
		return object->fd;
	object->was_overwritten = true;
	object->missing = "it was overwritten";
	return -1;
}

struct debug_search object_debug_search(struct objects *objects, const struct object *object)
{
	const char *root = objects->symfs ?: "";
	char *path = xasprintf("%s%s", *object->file.path == '/' ? root : "", object->file.path);

	return (struct debug_search){
		root, strings_take(&objects->frames.strings, path), !objects->is_recording,
	};
}

/* Return: NULL if its file cannot be read. */
struct binary *object_binary(struct objects *objects, struct object *object)
{
	struct debug_search search;
	const char *problem;

	if (object->loaded || object_intact_fd(objects, object) < 0)
		return object->binary;
	object->loaded = true;
	search = object_debug_search(objects, object);
	object->binary = binary_open(object->fd, &search, &problem);
	if (!object->binary)
		object->missing = strings_intern(&objects->frames.strings, problem);
	return object->binary;
}

/* Return: whether any of its names are known. */
bool object_was_read(const struct object *object)
{
	return object->binary || object->was_read || object->kept.table;
}

/* Return: whether its places have had inlined functions and lines. */
bool object_has_details(const struct object *object)
{
	return object->kept_in_detail || object->had_details ||
	       (object->binary && binary_has_details(object->binary));
}

/* @damage is a clause, such as "its unwind table is damaged". */
void object_complain(struct objects *objects, struct object *object, const char *damage)
{
	object->damage = strings_intern(&objects->frames.strings, damage);
}

static const struct frame_site *site_of(struct frames *frames, const struct object *object,
					const struct scope *scope)
{
	char *source = scope->file ? xasprintf("%s:%u", scope->file, scope->line) : NULL;
	const struct frame_site *site;

	site = frames_site(frames, frames_get(frames, object, &scope->function), source);
	free(source);
	return site;
}

static const struct place *place_from_file(struct objects *objects, struct object *object,
					   uint64_t offset, const struct place *kept)
{
	struct place *place = hash_find(&object->places, offset, 0);
	struct buffer *buffer = &objects->scopes;
	const struct scope *scopes;
	void **frame;

	if (place)
		return place;
	buffer->size = 0;
	frame = binary_describe(object->binary, offset, objects->in_detail, buffer);
	scopes = (void *)buffer->data;
	/* It may have been stripped since. */
	if (!frame || (kept && !scopes->function.name))
		return kept;

	if (buffer->size == sizeof(*scopes) && !scopes->file) {
		if (!*frame)
			*frame = (void *)frames_get(&objects->frames, object, &scopes->function);
		return &((struct frame *)*frame)->alone;
	}
	place = place_new(buffer_count(buffer, struct scope));
	for (size_t i = 0; i < place->depth; i++)
		place->sites[i] = site_of(&objects->frames, object, &scopes[i]);
	hash_insert(&object->places, offset, 0, place);
	return place;
}

/*
 * @offset is from the start of the object's file. The recording's names come
 * first, but the file may have more to say, if its debug file is here.
 */
const struct place *objects_place_at(struct objects *objects, struct object *object,
				     uint64_t offset)
{
	const struct place *place = hash_find(&object->kept, offset, 0);

	if (place && (object->kept_in_detail || !objects->in_detail) &&
	    place->sites[0]->frame->function.name)
		return place;
	if (object_binary(objects, object))
		place = place_from_file(objects, object, offset, place);
	else if (!place)
		object->lacks_names = true;
	return place ?: &object->rest.alone;
}

/* Return: the real function at @offset, whatever is inlined there. */
const struct frame *objects_frame_at(struct objects *objects, struct object *object,
				     uint64_t offset)
{
	return objects_place_at(objects, object, offset)->sites[0]->frame;
}

/* Call it after the last look-up, and before names are shown. */
void objects_label(struct objects *objects)
{
	frames_label(&objects->frames);
}

/* A recording that went to a pipe has no build ID for any file, and one message will do. */
static void explain_doubts(const struct objects *objects)
{
	struct hash told = {};

	for (const struct object *object = objects->list; object; object = object->next) {
		unsigned int others = 0;

		if (!object->doubt || hash_find(&told, (uintptr_t)object->doubt, 0))
			continue;
		hash_insert(&told, (uintptr_t)object->doubt, 0, &told);
		for (const struct object *other = object->next; other; other = other->next)
			others += other->doubt == object->doubt;
		if (others)
			note("taking %s to be the file that ran, though %s; likewise %u more",
			     object->file.path, object->doubt, others);
		else
			note("taking %s to be the file that ran, though %s", object->file.path,
			     object->doubt);
	}
	hash_free(&told, NULL);
}

/* Says which names are missing or in doubt, and why. */
void objects_explain(const struct objects *objects)
{
	for (const struct object *object = objects->list; object; object = object->next) {
		const char *damage = object->binary ? binary_damage(object->binary) : NULL;
		const char *path = object->file.path;

		if (object->missing && object->lacks_names)
			note("no symbols for %s: %s", path, object->missing);
		else if (object->missing && objects->explains_lines && object_was_read(object) &&
			 !object_has_details(object))
			note("no lines for %s: %s", path, object->missing);
		if (damage || object->damage)
			note("names or callers may be missing in %s: %s", path,
			     damage ?: object->damage);
	}
	explain_doubts(objects);
}

void objects_free(struct objects *objects)
{
	while (objects->list) {
		struct object *object = objects->list;

		objects->list = object->next;
		close_object(objects, object);
		parked_file_free(&object->parked);
		backup_free(&object->backup);
		hash_free(&object->places, free);
		hash_free(&object->kept, free);
		buffer_free(&object->sampled);
		free(object);
	}
	hash_free(&objects->by_file, NULL);
	buffer_free(&objects->open);
	buffer_free(&objects->scopes);
	frames_free(&objects->frames);
}
