// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/sysmacros.h>

#include "symbols/machine.h"
#include "symbols/vdso.h"
#include "util/util.h"

#define CACHE_SIZE	(1 << 14)

/* Sets the kernel's versions apart from those of an empty space. */
#define KERNEL_VERSION_BIT	(1ULL << 63)

struct cached_place {
	uint64_t version;
	uint64_t address;
	const struct place *place;	/* NULL until it is looked up, and if nothing is there */
};

/* Return: the string at @offset in @record, or NULL if it does not end there. */
static const char *string_at(const void *record, size_t offset)
{
	size_t size = ((const struct perf_event_header *)record)->size;

	return offset < size && memchr(record + offset, 0, size - offset) ? record + offset : NULL;
}

/* Whether the record in hand is so new that its process can be asked. */
static bool is_present(const struct machine *machine)
{
	return machine->objects.live && !machine->was_rewound;
}

static bool on_comm(struct machine *machine, const struct comm_record *record)
{
	if (!string_at(record, sizeof(*record)))
		return false;
	tasks_rename(&machine->tasks, record->pid, record->tid, record->comm);
	if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
		space_clear(tasks_space(&machine->tasks, record->pid));
	return true;
}

static bool on_task(struct machine *machine, const struct task_record *record)
{
	struct tasks *tasks = &machine->tasks;

	if (record->header.size < sizeof(*record))
		return false;
	if (record->header.type == PERF_RECORD_EXIT) {
		tasks_exit(tasks, record->tid);
		return true;
	}
	tasks_fork(tasks, record->pid, record->tid, record->ptid);
	/* With this flag, perf describes a process that was already running. */
	if (record->pid == record->ppid || record->header.misc & PERF_RECORD_MISC_FORK_EXEC)
		return true;
	space_copy(tasks_space(tasks, record->pid), tasks_space(tasks, record->ppid));
	if (is_present(machine) && tasks_space(tasks, record->pid)->made_code_end)
		jit_reach(&machine->jit, record->pid);
	return true;
}

/* perf lists build IDs apart from the mappings. Call this before those come. */
void machine_add_build_id(struct machine *machine, const char *path, const struct build_id *id)
{
	uintptr_t key = (uintptr_t)strings_intern(&machine->objects.frames.strings, path);
	struct build_id *known = hash_find(&machine->build_ids, key, 0);

	if (!known) {
		known = xcalloc(1, sizeof(*known));
		*known = *id;
		hash_insert(&machine->build_ids, key, 0, known);
	} else if (!same_build_id(known, id)) {
		/* Two files had this path, and nothing says which is which: let neither match. */
		memset(known->bytes, 0xff, known->size);
	}
}

static struct object *object_of(struct machine *machine, const struct mmap_record *record,
				const char *path)
{
	const struct mmap2_record *more = (const void *)record;
	struct file_identity file = { .path = path };
	const struct build_id *listed = NULL;

	if (record->header.type == PERF_RECORD_MMAP2) {
		if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
			file.build_id = more->build_id;
		} else {
			file.inode = more->inode;
			file.device = makedev(more->major, more->minor);
		}
	}
	if (!strcmp(path, VDSO_NAME)) {
		file.inode = vdso_bits(record->start);
		path = file.inode == 32 ? "[vdso32]" : path;
	}
	if (!file.build_id.size) {
		path = strings_intern(&machine->objects.frames.strings, path);
		listed = hash_find(&machine->build_ids, (uintptr_t)path, 0);
	}
	if (listed) {
		file.build_id = *listed;
		file.id_from_path = true;
	}
	return objects_get_file(&machine->objects, &file);
}

static void note_runtime(struct machine *machine, struct space *space,
			 const struct mapping *mapping)
{
	struct object *object = mapping->object;

	if (object->runtime) {
		space->runtime = object->runtime;
		space->jit_frames = is_present(machine) ?
				    runtime_frames(object->runtime, mapping->pid) :
				    object->runtime->frames;
	}
	if (object->kind == OBJECT_MEMORY)
		space->made_code_end = MAX(space->made_code_end, mapping->end);
	if (object->kind == OBJECT_MEMORY && space->runtime)
		machine->uses[space->runtime - runtimes].has_made_code = true;
	if (object->kind != OBJECT_FILE || fnmatch(JIT_DUMP_PATTERN, object->name, 0))
		return;
	if (is_present(machine))
		jit_reach(&machine->jit, mapping->pid);
	object->stays_open = true;
	jit_add_dump(&machine->jit, mapping->pid, object);
}

static bool on_mmap(struct machine *machine, const struct mmap_record *record)
{
	const struct perf_event_header *header = &record->header;
	unsigned int mode = header->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	bool is_long = header->type == PERF_RECORD_MMAP2;
	const char *path = string_at(record, is_long ? sizeof(struct mmap2_record) :
						       sizeof(*record));
	struct mapping mapping;

	if (!path)
		return false;
	if (mode == PERF_RECORD_MISC_KERNEL)
		kernel_add_mapping(&machine->kernel, &machine->objects, record, path);
	if (mode == PERF_RECORD_MISC_KERNEL || mode > PERF_RECORD_MISC_USER ||
	    header->misc & PERF_RECORD_MISC_MMAP_DATA)
		return true;

	mapping = (struct mapping){
		.start = record->start,
		.end = record->start + record->len,
		/* Old kernels give the vDSO an offset that means nothing. */
		.offset = strcmp(path, VDSO_NAME) ? record->offset : 0,
		.object = object_of(machine, record, path),
		.pid = record->pid,
	};
	space_add(tasks_space(&machine->tasks, record->pid), &mapping);
	note_runtime(machine, tasks_space(&machine->tasks, record->pid), &mapping);
	if (is_present(machine) && mapping.object->kind == OBJECT_MEMORY)
		jit_reach(&machine->jit, record->pid);
	else if (is_present(machine))
		object_reach(&machine->objects, &mapping, machine->mapped, machine->jit.began);
	return true;
}

static bool on_ksymbol(struct machine *machine, const struct ksymbol_record *record)
{
	const char *module;
	bool is_gone;

	if (!string_at(record, sizeof(*record)))
		return false;
	is_gone = record->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
	module = string_at(record, sizeof(*record) + strlen(record->name) + 1);
	/* Only in the first release's files is the NUL followed by a module. */
	if (record->type != PERF_RECORD_KSYMBOL_TYPE_UNKNOWN || !module || *module != '[' ||
	    !strchr(module, ']'))
		module = NULL;
	kernel_add_function(&machine->kernel, &machine->objects, record->start, record->len,
			    is_gone ? NULL : record->name, module);
	return true;
}

static bool on_update(struct machine *machine, const struct kernel_function_record *record)
{
	const char *module;

	if (record->header.size < sizeof(*record) || record->kind != UPDATE_KERNEL_FUNCTION)
		return true;
	if (!string_at(record, sizeof(*record)))
		return false;
	module = string_at(record, sizeof(*record) + strlen(record->names) + 1);
	if (module)
		kernel_add_function(&machine->kernel, &machine->objects, record->start,
				    record->size, record->names, module);
	return module;
}

/* Takes records in order of time. Return: false if @record is malformed. */
bool machine_update(struct machine *machine, const struct perf_event_header *record)
{
	switch (record->type) {
	case PERF_RECORD_COMM:
		return on_comm(machine, (const void *)record);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return on_task(machine, (const void *)record);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return on_mmap(machine, (const void *)record);
	case PERF_RECORD_KSYMBOL:
		return on_ksymbol(machine, (const void *)record);
	case RECORD_EVENT_UPDATE:
		return on_update(machine, (const void *)record);
	default:
		return true;
	}
}

/* A live machine is to get its records once more. It keeps the files that it has reached. */
void machine_rewind(struct machine *machine)
{
	tasks_free(&machine->tasks);
	machine->was_rewound = true;
}

/* Call it before the addresses of a sample are looked up. */
void machine_set_time(struct machine *machine, uint32_t pid, uint64_t time)
{
	objects_trim(&machine->objects);
	if (jit_set_time(&machine->jit, pid, time))
		space_renew(tasks_space(&machine->tasks, pid));
}

/* Return: the address space of @pid. It lasts until the next record. */
const struct space *machine_space(struct machine *machine, uint32_t pid)
{
	return tasks_space(&machine->tasks, pid);
}

static struct cached_place *cached(struct machine *machine, uint64_t version, uint64_t address)
{
	struct cached_place *entry = &machine->cache[hash_mix(version, address) % CACHE_SIZE];

	if (entry->version != version || entry->address != address)
		*entry = (struct cached_place){ version, address, NULL };
	return entry;
}

/* A child that does not exec runs its parent's code too. */
static const struct frame *jit_frame(struct machine *machine, const struct mapping *mapping,
				     uint32_t pid, uint64_t address)
{
	struct objects *objects = &machine->objects;
	struct function function = { .name = jit_find(&machine->jit, objects, pid, address) };

	if (!function.name && mapping->pid != pid)
		function.name = jit_find(&machine->jit, objects, mapping->pid, address);
	if (!function.name)
		return &mapping->object->rest;
	return frames_get(&objects->frames, objects_get_named(objects, "[jit]", OBJECT_MEMORY),
			  &function);
}

static void note_use(struct machine *machine, const struct runtime *runtime,
		     const struct mapping *mapping, uint32_t pid)
{
	struct runtime_use *use = &machine->uses[runtime - runtimes];

	use->was_sampled = true;
	use->lacks_names |= mapping->object->kind == OBJECT_MEMORY &&
			    !jit_has_names(&machine->jit, pid) &&
			    !jit_has_names(&machine->jit, mapping->pid);
}

/* Return: what is at @address in @space, which is that of @pid; or NULL if no code is. */
const struct place *machine_place(struct machine *machine, const struct space *space, uint32_t pid,
				  uint64_t address)
{
	struct objects *objects = &machine->objects;
	const struct mapping *mapping;
	struct cached_place *entry;

	entry = cached(machine, space->version, address);
	mapping = entry->place ? NULL : space_find(space, address);
	if (mapping && mapping->object->kind == OBJECT_MEMORY)
		entry->place = &jit_frame(machine, mapping, pid, address)->alone;
	else if (mapping)
		entry->place = objects_place_at(objects, mapping->object,
						mapping_offset(mapping, address));
	if (mapping && space->runtime)
		note_use(machine, space->runtime, mapping, pid);
	return entry->place;
}

const struct place *machine_kernel_place(struct machine *machine, uint64_t address)
{
	struct kernel *kernel = &machine->kernel;
	uint64_t version = MAX(kernel->modules.version, kernel->functions.version);
	struct cached_place *entry;

	entry = cached(machine, version | KERNEL_VERSION_BIT, address);
	if (!entry->place)
		entry->place = &kernel_frame(kernel, &machine->objects, address)->alone;
	return entry->place;
}

/* For a live machine: what had no name so far may have one now. */
void machine_refresh(struct machine *machine)
{
	jit_refresh(&machine->jit);
	memset(machine->cache, 0, CACHE_SIZE * sizeof(*machine->cache));
}

/* Says which names are missing or in doubt, and why. */
void machine_explain(const struct machine *machine)
{
	objects_explain(&machine->objects);
	jit_explain(&machine->jit);
	if (machine->kernel.on_trust)
		note("taking %s to be from the boot that was recorded", machine->kernel.kallsyms);
	if (machine->kernel.lacks_names && machine->kernel.kallsyms)
		note("no symbols for the kernel: %s shows no addresses of functions",
		     machine->kernel.kallsyms);
	else if (machine->kernel.lacks_names)
		note("no symbols for a part of the kernel; --kallsyms takes its /proc/kallsyms");
}

/* Says how the code of the sampled runtimes would get names. */
void machine_advise(const struct machine *machine, bool shows_callers)
{
	for (size_t i = 0; i < NR_RUNTIMES; i++) {
		const struct runtime_use *use = &machine->uses[i];
		const struct runtime *runtime = &runtimes[i];

		if (runtime->only_interprets ?
		    shows_callers && use->was_sampled && !use->has_made_code : use->lacks_names)
			note("%s has not named its code; run it with %s%s", runtime->name,
			     runtime->flags,
			     runtime->settings->variable ? ", as record --jit does" : "");
	}
}

void machine_init(struct machine *machine)
{
	*machine = (struct machine){
		.jit.began = time(NULL),
		.cache = xcalloc(CACHE_SIZE, sizeof(*machine->cache)),
	};
}

void machine_free(struct machine *machine)
{
	tasks_free(&machine->tasks);
	kernel_free(&machine->kernel);
	jit_free(&machine->jit);
	hash_free(&machine->build_ids, free);
	objects_free(&machine->objects);
	free(machine->cache);
}
