// SPDX-License-Identifier: GPL-2.0
/* The addresses of all samples are noted first, so that each file is read once. */
#include <stdlib.h>
#include <sys/stat.h>

#include "symbols/binary.h"
#include "symbols/keep.h"
#include "symbols/kept_format.h"
#include "util/output_file.h"
#include "util/util.h"

/* Sets of fewer bytes are not worth sorting before the end, when most need not be. */
#define MIN_SET_SIZE	(64 << 10)

struct keeper {
	struct buffer *out;
	struct hash numbers;	/* of the strings and frames that are in @out, by their address */
	uint32_t nr_strings;
	uint32_t nr_functions;
};

static int compare_words(const void *left, const void *right)
{
	return compare_u64(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Sorts the words in @set, and drops those that repeat. Return: how many are left. */
static size_t compact(struct buffer *set)
{
	size_t nr = buffer_count(set, uint64_t), kept = 0;
	uint64_t *words = (void *)set->data;

	if (nr)
		qsort(words, nr, sizeof(*words), compare_words);
	for (size_t i = 0; i < nr; i++) {
		if (!kept || words[i] != words[kept - 1])
			words[kept++] = words[i];
	}
	set->size = kept * sizeof(*words);
	return kept;
}

static void add_to_set(struct buffer *set, uint64_t word)
{
	if (set->size >= MIN_SET_SIZE && set->size + sizeof(word) > set->room) {
		size_t size = compact(set) * sizeof(word);

		/* Leave as much room as is used, or it would be sorted again at once. */
		buffer_grow(set, size);
		set->size = size;
	}
	buffer_add(set, &word, sizeof(word));
}

static void keep_address(struct machine *machine, const struct space *space, uint32_t pid,
			 uint64_t address)
{
	const struct mapping *mapping = space_find(space, address);

	if (mapping && mapping->object->kind == OBJECT_FILE)
		add_to_set(&mapping->object->sampled, mapping_offset(mapping, address));
	if (!mapping || mapping->object->kind != OBJECT_MEMORY)
		return;
	add_to_set(&jit_get(&machine->jit, pid)->sampled, address);
	if (mapping->pid != pid)
		add_to_set(&jit_get(&machine->jit, mapping->pid)->sampled, address);
}

/* Return: false if @address has been passed lately. This runs for every frame, so it is short. */
static inline bool is_new(struct machine *machine, uint64_t salt, uint64_t address)
{
	uint64_t key = address + salt, *seen = &machine->seen[key % ARRAY_SIZE(machine->seen)];

	if (*seen == key)
		return false;
	*seen = key;
	return true;
}

/* Call it for each sample, when @machine has had the records before that. */
void keep_sample(struct machine *machine, uint32_t pid, uint64_t ip, bool in_kernel,
		 const uint64_t *chain, size_t nr)
{
	const struct space *space = machine_space(machine, pid);
	uint64_t salt = hash_mix(space->version, 0);
	const uint64_t *end = chain + nr;

	if (!in_kernel && is_new(machine, salt, ip))
		keep_address(machine, space, pid, ip);
	while (chain < end && *chain != PERF_CONTEXT_USER)
		chain++;
	for (; chain < end; chain++) {
		/* A reader looks up the call, which lies before its return address. */
		uint64_t address = *chain - 1;

		if (*chain == PERF_CONTEXT_USER && chain + 1 < end)
			address = *++chain;
		if (is_new(machine, salt, address))
			keep_address(machine, space, pid, address);
	}
}

static void add_entry(struct keeper *keeper, enum kept_type type, const void *body, size_t size)
{
	struct kept_header header = { type, size + -size % 8 };

	buffer_add(keeper->out, &header, sizeof(header));
	buffer_add(keeper->out, body, size);
	buffer_add_zeros(keeper->out, header.size - size);
}

static uint32_t number_of(const struct keeper *keeper, const void *item)
{
	return (uintptr_t)hash_find(&keeper->numbers, (uintptr_t)item, 0);
}

static uint32_t give_number(struct keeper *keeper, const void *item, uint32_t *last)
{
	hash_insert(&keeper->numbers, (uintptr_t)item, 0, (void *)(uintptr_t)++*last);
	return *last;
}

static uint32_t add_string(struct keeper *keeper, const char *string)
{
	if (!string || number_of(keeper, string))
		return number_of(keeper, string);
	add_entry(keeper, KEPT_STRING, string, strlen(string) + 1);
	return give_number(keeper, string, &keeper->nr_strings);
}

static uint32_t add_function(struct keeper *keeper, const struct frame *frame)
{
	const struct function *function = &frame->function;
	struct kept_function kept = {
		.start = function->start, .line = function->line, .inlined = function->inlined,
	};

	if (number_of(keeper, frame))
		return number_of(keeper, frame);
	kept.name = add_string(keeper, function->name);
	kept.file = add_string(keeper, function->file);
	add_entry(keeper, KEPT_FUNCTION, &kept, sizeof(kept));
	return give_number(keeper, frame, &keeper->nr_functions);
}

static void add_place(struct keeper *keeper, uint64_t offset, const struct place *place)
{
	struct buffer body = {};

	buffer_add(&body, &offset, sizeof(offset));
	for (size_t i = 0; i < place->depth; i++) {
		struct kept_site site;

		site.function = add_function(keeper, place->sites[i]->frame);
		site.source = add_string(keeper, place->sites[i]->source);
		buffer_add(&body, &site, sizeof(site));
	}
	add_entry(keeper, KEPT_PLACE, body.data, body.size);
	buffer_free(&body);
}

/*
 * A package's file stays to be had, and its build ID vouches for it. To read its
 * symbols would cost more than thousands of samples do.
 */
static bool stays_installed(const struct object *object)
{
	struct stat named;

	return object_is_installed(object) && !stat(object->file.path, &named) &&
	       is_same_file(&named, &object->status) && !was_written(&named, &object->status);
}

/*
 * A program that has its own debug information is one that gets rebuilt, so its
 * lines are kept too. A package's debug file is slow to read, and stays to be had.
 */
static void add_object(struct keeper *keeper, struct objects *objects, struct object *object)
{
	struct kept_object kept = {
		.build_id = object->file.build_id, .inode = object->file.inode,
	};
	const uint64_t *offsets = (void *)object->sampled.data;
	size_t nr;

	if (!object->sampled.size || stays_installed(object))
		return;
	nr = compact(&object->sampled);
	objects_trim(objects);
	object->lacks_names = !object_binary(objects, object);
	if (object->lacks_names)
		return;
	objects->in_detail = !binary_has_system_debug_file(object->binary);
	/* Only when all is looked up is it known what is damaged, and what is only inlined. */
	for (size_t i = 0; i < nr; i++)
		objects_place_at(objects, object, offsets[i]);

	kept.in_detail = object_has_details(object);
	kept.path = add_string(keeper, object->file.path);
	kept.damage = add_string(keeper, binary_damage(object->binary) ?: object->damage);
	add_entry(keeper, KEPT_OBJECT, &kept, sizeof(kept));
	for (size_t i = 0; i < nr; i++)
		add_place(keeper, offsets[i], objects_place_at(objects, object, offsets[i]));
}

static int compare_with_code(const void *key, const void *item)
{
	const uint64_t *address = item;
	const struct jit_code *code = key;

	return *address >= code->end ? -1 : *address < code->start;
}

/* All that was ever at one of the @nr sorted @addresses. */
static void add_history(struct keeper *keeper, const struct jit_history *history,
			const uint64_t *addresses, size_t nr)
{
	const struct jit_code *code = (void *)history->list.data;

	for (size_t left = buffer_count(&history->list, *code); left--; code++) {
		struct kept_jit_event event = { { code->start, code->end, 0, 0 }, code->time };

		if (!bsearch(code, addresses, nr, sizeof(*addresses), compare_with_code))
			continue;
		event.code.name = add_string(keeper, code->name);
		add_entry(keeper, KEPT_JIT_EVENT, &event, sizeof(event));
	}
}

static void add_process(struct keeper *keeper, struct machine *machine, struct jit_process *process)
{
	size_t nr = compact(&process->sampled);
	const uint64_t *addresses = (void *)process->sampled.data;
	struct kept_jit_code code = {};
	uint32_t damage;

	if (!nr)
		return;
	jit_load(&machine->jit, &machine->objects, process->pid);
	add_entry(keeper, KEPT_PROCESS,
		  &(struct kept_process){ process->pid, process->inner_pid, process->bad_lines },
		  sizeof(struct kept_process));
	damage = add_string(keeper, process->damage);
	if (damage)
		add_entry(keeper, KEPT_JIT_DAMAGE, &damage, sizeof(damage));
	add_history(keeper, &process->history, addresses, nr);
	for (size_t i = 0; i < nr; i++) {
		const struct mapping *function = space_find(&process->code, addresses[i]);

		if (!function || addresses[i] < code.end)
			continue;
		code.start = function->start;
		code.end = function->end;
		code.name = add_string(keeper, function->symbol);
		add_entry(keeper, KEPT_JIT_CODE, &code, sizeof(code));
	}
}

/* Call it once, at the end. machine_explain() then says which names could not be had. */
void keep_names(struct machine *machine, struct buffer *out)
{
	struct objects *objects = &machine->objects;
	struct keeper keeper = { .out = out };

	/* Even with no names, the section says that they were looked for. */
	add_string(&keeper, "");
	objects->frames.keep_mangled = true;
	for (struct object *object = objects->list; object; object = object->next)
		add_object(&keeper, objects, object);
	for (struct jit_process *process = machine->jit.list; process; process = process->next)
		add_process(&keeper, machine, process);
	hash_free(&keeper.numbers, NULL);
}
