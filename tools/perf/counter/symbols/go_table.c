// SPDX-License-Identifier: GPL-2.0
/* The layouts are those that the package "runtime" declares as _func, functab and inlinedCall. */
#include <gelf.h>

#include "symbols/go_table.h"

#define MAX_NESTING	256
#define NO_VALUE	(-1)
#define NO_OFFSET	UINT32_MAX

/* So many functions must make sense of the place that is taken for their data. */
#define NR_WITNESSES	16

/* Offsets in a function's record. */
enum {
	RECORD_START		= 0,
	RECORD_NAME		= 4,
	RECORD_FRAME_SIZES	= 16,
	RECORD_FILES		= 20,
	RECORD_LINES		= 24,
	RECORD_NR_VALUES	= 28,
	RECORD_UNIT		= 32,
};

#define FLAG_TOP_FRAME		1
#define FLAG_WRITES_SP		2

/* After a record come the offsets of more tables of values, and then those of its data. */
#define VALUES_OF_INLINING	2
#define DATA_OF_INLINING	3

static const struct layout {
	unsigned int record_size;	/* its last word has the flags and the amount of data */
	unsigned int call_size, call_name, call_site;
} layouts[] = {
	{ 44, 16, 4, 8 },
	{ 40, 20, 12, 16 },
};

static const struct layout *layout_of(const struct go_table *table)
{
	return &layouts[table->module.is_before_1_20];
}

static uint32_t u32_at(struct go_table *table, struct bytes bytes, uint64_t offset)
{
	uint32_t value = 0;

	if (offset < bytes.size && bytes.size - offset >= sizeof(value))
		memcpy(&value, bytes.data + offset, sizeof(value));
	else
		table->is_damaged = true;
	return value;
}

/* Return: NULL unless a string starts there. */
static const char *string_at(struct go_table *table, enum go_part part, uint32_t offset)
{
	struct bytes bytes = table->module.parts[part];

	if (offset < bytes.size && (!offset || !bytes.data[offset - 1]) &&
	    memchr(bytes.data + offset, 0, bytes.size - offset))
		return (const char *)bytes.data + offset;
	table->is_damaged = true;
	return NULL;
}

static uint32_t field(struct go_table *table, const struct go_function *function, uint64_t offset)
{
	return u32_at(table, table->module.parts[GO_FUNCTIONS], function->record + offset);
}

static uint32_t last_field(struct go_table *table, const struct go_function *function)
{
	return field(table, function, layout_of(table)->record_size - 4);
}

void go_table_init(struct go_table *table, Elf *elf)
{
	bool is_go = is_go_program(elf);
	struct go_module module;
	GElf_Ehdr header;

	*table = (struct go_table){ .elf = elf };
	/* With no sections, only the search can tell. */
	if (!is_go && (!gelf_getehdr(elf, &header) || header.e_shoff))
		return;
	if (go_module_find(&module, elf) &&
	    module.nr_functions < module.parts[GO_FUNCTIONS].size / 8)
		table->module = module;
	else
		table->is_damaged = is_go;
}

static uint64_t start_of(struct go_table *table, uint64_t index)
{
	return table->module.text + u32_at(table, table->module.parts[GO_FUNCTIONS], 8 * index);
}

static bool read_function(struct go_table *table, uint64_t index, struct go_function *function)
{
	uint8_t flags;

	function->index = index;
	function->start = start_of(table, index);
	function->end = start_of(table, index + 1);
	function->record = u32_at(table, table->module.parts[GO_FUNCTIONS], 8 * index + 4);
	function->name = string_at(table, GO_NAMES, field(table, function, RECORD_NAME));
	flags = last_field(table, function) >> 8;
	function->is_top_frame = flags & FLAG_TOP_FRAME;
	function->writes_sp = flags & FLAG_WRITES_SP;
	if (function->name && *function->name &&
	    table->module.text + field(table, function, RECORD_START) == function->start)
		return true;
	table->is_damaged = true;
	return false;
}

bool go_table_find(struct go_table *table, uint64_t address, struct go_function *function)
{
	uint64_t low = 0, high = table->module.nr_functions;

	if (!high)
		return false;
	table->is_damaged |= start_of(table, low) >= start_of(table, high);
	if (address < start_of(table, low) || address >= start_of(table, high))
		return false;
	while (high - low > 1) {
		uint64_t middle = (low + high) / 2;

		if (start_of(table, middle) <= address)
			low = middle;
		else
			high = middle;
	}
	return read_function(table, low, function);
}

static uint32_t take_varint(struct go_table *table, uint64_t *offset)
{
	struct bytes values = table->module.parts[GO_VALUES];
	uint32_t number = 0;

	for (unsigned int shift = 0; shift < 32 && *offset < values.size; shift += 7) {
		uint8_t byte = values.data[(*offset)++];

		number |= (uint32_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return number;
	}
	table->is_damaged = true;
	return 0;
}

/*
 * A table of values is pairs of numbers: a change, with its sign in the lowest bit, and
 * for how many bytes of code the value then holds. A later change of 0 ends it.
 */
static int32_t value_at(struct go_table *table, const struct go_function *function, uint64_t offset,
			uint64_t address, uint64_t *end)
{
	uint32_t value = NO_VALUE;

	*end = function->start;
	for (bool first = true; offset; first = false) {
		uint32_t change = take_varint(table, &offset);

		if (!change && !first)
			break;
		value += change & 1 ? ~(change >> 1) : change >> 1;
		*end += take_varint(table, &offset);
		if (*end > function->end) {
			table->is_damaged = true;
			break;
		}
		if (address < *end)
			return value;
	}
	return NO_VALUE;
}

static int32_t look_up(struct go_table *table, const struct go_function *function,
		       uint64_t field_offset, uint64_t address)
{
	uint64_t end;

	return value_at(table, function, field(table, function, field_offset), address, &end);
}

int32_t go_frame_size(struct go_table *table, const struct go_function *function, uint64_t address,
		      uint64_t *end)
{
	return value_at(table, function, field(table, function, RECORD_FRAME_SIZES), address, end);
}

/* Return: where its list of inlined calls is in table->data, or NO_OFFSET. */
static uint32_t calls_of(struct go_table *table, const struct go_function *function)
{
	uint64_t nr_values = field(table, function, RECORD_NR_VALUES);

	if (nr_values <= VALUES_OF_INLINING ||
	    last_field(table, function) >> 24 <= DATA_OF_INLINING)
		return NO_OFFSET;
	return field(table, function,
		     layout_of(table)->record_size + 4 * (nr_values + DATA_OF_INLINING));
}

/* Return: the name of the function that the call at @offset inlines, or NULL. Sets its *@site. */
static const char *read_call(struct go_table *table, const struct go_function *function,
			     uint64_t offset, uint64_t *site)
{
	const struct layout *layout = layout_of(table);
	uint32_t name = u32_at(table, table->data, offset + layout->call_name);

	*site = function->start + u32_at(table, table->data, offset + layout->call_site);
	if (name && *site < function->end)
		return string_at(table, GO_NAMES, name);
	table->is_damaged = true;
	return NULL;
}

static bool data_makes_sense(struct go_table *table)
{
	unsigned int nr = 0, nr_right = 0;
	struct go_function function;
	uint64_t site;

	for (uint64_t i = 0; i < table->module.nr_functions && nr < NR_WITNESSES; i++) {
		if (!read_function(table, i, &function) || calls_of(table, &function) == NO_OFFSET)
			continue;
		nr++;
		nr_right += !!read_call(table, &function, calls_of(table, &function), &site);
	}
	return 4 * nr_right > 3 * nr;
}

static void seek_data(struct go_table *table)
{
	/* Where Go 1.18 has it, and Go 1.20. */
	size_t usual = table->module.is_before_1_20 ? 0 : 2;
	struct go_table trial = *table;

	table->has_sought_data = true;
	for (size_t i = usual; i < NR_GO_DATA_CHOICES && !table->data.size; i++) {
		trial.data = go_module_rest(table->elf, table->module.data_choices[i]);
		if (data_makes_sense(&trial))
			table->data = trial.data;
	}
}

static void set_line(struct go_table *table, const struct go_function *function, uint64_t address,
		     struct scope *scope)
{
	int32_t file = look_up(table, function, RECORD_FILES, address);
	int32_t line = look_up(table, function, RECORD_LINES, address);
	uint64_t index = (uint64_t)field(table, function, RECORD_UNIT) + file;

	if (file < 0 || line < 0)
		return;
	scope->file = string_at(table, GO_FILES,
				u32_at(table, table->module.parts[GO_UNITS], 4 * index));
	scope->line = line;
}

void go_describe(struct go_table *table, const struct go_function *function, uint64_t address,
		 struct buffer *scopes)
{
	const struct layout *layout = layout_of(table);
	uint64_t inlining = layout->record_size + 4 * VALUES_OF_INLINING;
	uint32_t calls = calls_of(table, function);
	struct scope inlined[MAX_NESTING];
	size_t depth = 0;

	if (calls != NO_OFFSET && !table->has_sought_data)
		seek_data(table);
	for (; calls != NO_OFFSET; depth++) {
		int64_t call = look_up(table, function, inlining, address);
		struct scope *scope = &inlined[depth];

		if (call < 0)
			break;
		table->is_damaged |= depth == MAX_NESTING;
		if (depth == MAX_NESTING)
			return;
		*scope = (struct scope){ .function.inlined = true };
		set_line(table, function, address, scope);
		/* The table gives the line of a call as that of an instruction near it. */
		scope->function.name = read_call(table, function, calls + call * layout->call_size,
						 &address);
		if (!scope->function.name)
			return;
	}
	set_line(table, function, address, (struct scope *)(scopes->data + scopes->size) - 1);
	while (depth--)
		buffer_add(scopes, &inlined[depth], sizeof(*inlined));
}
