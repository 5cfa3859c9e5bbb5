// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "symbols/machine.h"
#include "util/util.h"

#define CACHE_SIZE	(1 << 14)

struct mapping {
	uint64_t start, end;
	uint64_t offset;
	struct object *object;
	const struct frame *frame;	/* if the mapping is one kernel symbol */
};

/* An address space. A child shares its parent's until one of them changes it. */
struct space {
	unsigned int users;
	uint64_t version;		/* no two states of any spaces have the same */
	struct buffer mappings;		/* sorted, and not overlapping */
};

struct cached_frame {
	uint64_t version;
	uint64_t address;
	const struct frame *frame;
};

static struct space *new_space(struct machine *machine)
{
	struct space *space = xcalloc(1, sizeof(*space));

	space->version = ++machine->last_version;
	return space;
}

static void put_space(void *item)
{
	struct space *space = item;

	if (!space || --space->users)
		return;
	buffer_free(&space->mappings);
	free(space);
}

static struct space *set_space(struct machine *machine, uint32_t pid, struct space *space)
{
	space->users++;
	put_space(hash_find(&machine->processes, pid, 0));
	hash_insert(&machine->processes, pid, 0, space);
	return space;
}

static struct space *get_space(struct machine *machine, uint32_t pid)
{
	return hash_find(&machine->processes, pid, 0) ?:
	       set_space(machine, pid, new_space(machine));
}

const struct space *machine_space(struct machine *machine, uint32_t pid)
{
	return get_space(machine, pid);
}

static struct space *unshare_space(struct machine *machine, uint32_t pid)
{
	struct space *space = get_space(machine, pid), *copy;

	if (space->users == 1)
		return space;
	copy = new_space(machine);
	buffer_add(&copy->mappings, space->mappings.data, space->mappings.size);
	return set_space(machine, pid, copy);
}

/* Return: the index of the first mapping that ends after @address. */
static size_t search(const struct space *space, uint64_t address)
{
	const struct mapping *mappings = (void *)space->mappings.data;
	size_t low = 0, high = buffer_count(&space->mappings, struct mapping);

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (mappings[middle].end > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/* As with mmap(), @new replaces what was there, and leaves what sticks out. */
static void add_mapping(struct machine *machine, struct space *space, const struct mapping *new)
{
	size_t nr = buffer_count(&space->mappings, struct mapping), nr_parts = 0;
	size_t first = search(space, new->start), after = search(space, new->end);
	struct mapping *mappings = (void *)space->mappings.data, parts[3];

	if (new->end <= new->start)
		return;
	if (first < nr && mappings[first].start < new->start) {
		parts[nr_parts] = mappings[first];
		parts[nr_parts++].end = new->start;
	}
	parts[nr_parts++] = *new;
	if (after < nr && mappings[after].start < new->end) {
		parts[nr_parts] = mappings[after++];
		parts[nr_parts].offset += new->end - parts[nr_parts].start;
		parts[nr_parts++].start = new->end;
	}

	buffer_grow(&space->mappings, sizeof(parts));
	mappings = (void *)space->mappings.data;
	memmove(mappings + first + nr_parts, mappings + after, (nr - after) * sizeof(*new));
	memcpy(mappings + first, parts, nr_parts * sizeof(*new));
	space->mappings.size = (first + nr_parts + nr - after) * sizeof(*new);
	space->version = ++machine->last_version;
}

static struct thread_name *name_thread(struct machine *machine, uint32_t tid, const char *comm)
{
	struct strings *strings = &machine->objects.strings;
	struct thread_name *name;

	comm = strings_intern(strings, comm);
	name = hash_find(&machine->names, tid, (uintptr_t)comm);
	if (!name) {
		char *label = xasprintf("%d:%s", (int)tid, comm);

		name = xcalloc(1, sizeof(*name));
		*name = (struct thread_name){ comm, strings_intern(strings, label) };
		hash_insert(&machine->names, tid, (uintptr_t)comm, name);
		free(label);
	}
	hash_insert(&machine->threads, tid, 0, name);
	return name;
}

const struct thread_name *machine_thread(struct machine *machine, uint32_t tid)
{
	return hash_find(&machine->threads, tid, 0) ?:
	       name_thread(machine, tid, tid ? "[unknown]" : "swapper");
}

static struct object *kernel_object(struct machine *machine, const char *name)
{
	struct object *object = objects_get(&machine->objects, name, NULL);

	object->is_kernel = true;
	return object;
}

/* Return: the string at @offset in @record, or NULL if it does not end there. */
static const char *string_at(const void *record, size_t offset)
{
	size_t size = ((const struct perf_event_header *)record)->size;

	return offset < size && memchr(record + offset, 0, size - offset) ? record + offset : NULL;
}

static bool on_comm(struct machine *machine, const struct comm_record *record)
{
	if (!string_at(record, sizeof(*record)))
		return false;
	name_thread(machine, record->tid, record->comm);
	if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
		set_space(machine, record->pid, new_space(machine));
	return true;
}

static bool on_fork(struct machine *machine, const struct task_record *record)
{
	if (record->header.size < sizeof(*record))
		return false;
	name_thread(machine, record->tid, machine_thread(machine, record->ptid)->comm);
	/* With this flag, perf describes a process that was already running. */
	if (record->pid != record->ppid && !(record->header.misc & PERF_RECORD_MISC_FORK_EXEC))
		set_space(machine, record->pid, get_space(machine, record->ppid));
	return true;
}

static bool on_mmap(struct machine *machine, const struct mmap_record *record)
{
	const struct perf_event_header *header = &record->header;
	bool is_long = header->type == PERF_RECORD_MMAP2;
	const char *path = string_at(record, is_long ? sizeof(struct mmap2_record) :
						       sizeof(*record));
	const struct build_id *id = NULL;
	struct mapping mapping = {};

	if (!path)
		return false;
	if ((header->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL) {
		if (!strncmp(path, KERNEL_MAPPING, strlen(KERNEL_MAPPING)))
			machine->recorded_anchor = record->offset;
		return true;
	}
	if (header->misc & PERF_RECORD_MISC_MMAP_DATA)
		return true;
	if (is_long && header->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		id = &((const struct mmap2_record *)record)->build_id;

	mapping.start = record->start;
	mapping.end = record->start + record->len;
	mapping.offset = record->offset;
	mapping.object = objects_get(&machine->objects, path, id);
	add_mapping(machine, unshare_space(machine, record->pid), &mapping);
	return true;
}

static bool on_ksymbol(struct machine *machine, const struct ksymbol_record *record)
{
	struct mapping mapping = {};
	const char *module;

	if (!string_at(record, sizeof(*record)))
		return false;
	if (record->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER)
		return true;
	module = string_at(record, sizeof(*record) + strlen(record->name) + 1);
	if (record->type != PERF_RECORD_KSYMBOL_TYPE_UNKNOWN || !module || *module != '[')
		module = KERNEL_NAME;

	mapping.start = record->start;
	mapping.end = record->start + record->len;
	mapping.frame = objects_frame(&machine->objects, kernel_object(machine, module),
				      record->name);
	add_mapping(machine, machine->kernel_space, &mapping);
	return true;
}

/* Ignores EXIT, since a thread can be sampled after it. Return: false if malformed. */
bool machine_update(struct machine *machine, const struct perf_event_header *record)
{
	switch (record->type) {
	case PERF_RECORD_COMM:
		return on_comm(machine, (const void *)record);
	case PERF_RECORD_FORK:
		return on_fork(machine, (const void *)record);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return on_mmap(machine, (const void *)record);
	case PERF_RECORD_KSYMBOL:
		return on_ksymbol(machine, (const void *)record);
	default:
		return true;
	}
}

static void load_kallsyms(struct machine *machine)
{
	uint64_t anchor;

	machine->kallsyms_loaded = true;
	if (!machine->kallsyms ||
	    !symtab_load_kallsyms(&machine->kernel_symbols, machine->kallsyms, &anchor))
		return;
	/* The same kernel lies somewhere else after each boot. */
	if (anchor && machine->recorded_anchor)
		machine->kernel_shift = anchor - machine->recorded_anchor;
}

static const struct frame *frame_from_kallsyms(struct machine *machine, uint64_t address)
{
	const struct symtab *symtab = &machine->kernel_symbols;
	const struct symbol *symbol;

	if (!machine->kallsyms_loaded)
		load_kallsyms(machine);
	symbol = symtab_find(symtab, address + machine->kernel_shift);
	if (!symbol)
		return &machine->kernel->rest;
	return objects_frame(&machine->objects,
			     kernel_object(machine, symtab_string(symtab, symbol->module)),
			     symtab_string(symtab, symbol->name));
}

static const struct frame *find_frame(struct machine *machine, const struct space *space,
				      uint64_t address)
{
	const struct mapping *mapping = (void *)space->mappings.data;
	bool in_kernel = space == machine->kernel_space;
	size_t i = search(space, address);

	if (i == buffer_count(&space->mappings, struct mapping) || address < mapping[i].start)
		return in_kernel ? frame_from_kallsyms(machine, address) : NULL;
	mapping += i;
	return mapping->frame ?: objects_frame_at(&machine->objects, mapping->object,
						  address - mapping->start + mapping->offset);
}

/* Return: the function at @address, or NULL if no code is mapped there. */
const struct frame *machine_frame(struct machine *machine, const struct space *space,
				  uint64_t address)
{
	struct cached_frame *cached = &machine->cache[hash_mix(space->version, address) %
						      CACHE_SIZE];

	if (cached->version != space->version || cached->address != address)
		*cached = (struct cached_frame){ space->version, address,
						 find_frame(machine, space, address) };
	return cached->frame;
}

void machine_init(struct machine *machine)
{
	*machine = (struct machine){ .cache = xcalloc(CACHE_SIZE, sizeof(*machine->cache)) };
	machine->kernel_space = new_space(machine);
	machine->kernel_space->users = 1;
	machine->kernel = kernel_object(machine, KERNEL_NAME);
	machine->nowhere = objects_get(&machine->objects, "[unknown]", NULL);
}

void machine_free(struct machine *machine)
{
	hash_free(&machine->threads, NULL);
	hash_free(&machine->names, free);
	hash_free(&machine->processes, put_space);
	put_space(machine->kernel_space);
	symtab_free(&machine->kernel_symbols);
	objects_free(&machine->objects);
	free(machine->cache);
}
