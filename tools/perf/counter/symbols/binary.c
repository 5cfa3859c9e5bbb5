// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/binary.h"
#include "symbols/debug_info.h"
#include "symbols/eh_frame.h"
#include "symbols/elf_symbols.h"
#include "symbols/go_table.h"
#include "symbols/plt.h"
#include "symbols/sections.h"
#include "symbols/segments.h"
#include "util/util.h"

#define JUMP_OPCODE	0xe9
#define JUMP_SIZE	5

/* All addresses here are those of the file itself, as objdump shows them. */
struct binary {
	struct debug_search search;
	Dwfl *dwfl;
	Dwfl_Module *module;
	Elf *elf;
	Dwarf_Addr bias;		/* that libdw adds to them */
	const char *damage;

	struct buffer segments;		/* those with code */
	struct symtab symbols;
	Elf_Scn *eh_frame;		/* until it is read into @functions */
	struct symtab functions;

	struct go_table go;
	void **go_words;		/* for binary_describe(), by the function's index */
	bool has_go_details;

	bool has_own_dwarf;
	bool dwarf_loaded;
	Dwarf_Addr dwarf_bias;
	struct debug_info debug_info;
};

/* Return: false if any is not as the header promises. libdw would only go without it. */
static bool find_sections(struct binary *binary, uint64_t file_size)
{
	Elf_Scn *section = NULL;
	size_t names, nr = 0;
	GElf_Ehdr file;

	if (!gelf_getehdr(binary->elf, &file) || !file.e_shoff)
		return true;
	if (elf_getshdrstrndx(binary->elf, &names))
		return false;
	for (; (section = elf_nextscn(binary->elf, section)); nr++) {
		GElf_Shdr header;
		const char *name;

		if (!gelf_getshdr(section, &header))
			return false;
		name = elf_strptr(binary->elf, names, header.sh_name);
		if (header.sh_type == SHT_NOBITS)
			continue;
		if (!name || header.sh_offset > file_size ||
		    header.sh_size > file_size - header.sh_offset)
			return false;
		if (!strcmp(name, ".eh_frame"))
			binary->eh_frame = section;
		binary->has_own_dwarf |= !strcmp(name, ".debug_info");
	}
	return nr;
}

static struct symbol *function_at(struct binary *binary, uint64_t address)
{
	if (binary->eh_frame &&
	    !eh_frame_find_functions(&binary->functions, binary->elf, binary->eh_frame))
		binary->damage = "its unwind table is damaged";
	binary->eh_frame = NULL;
	return symtab_find(&binary->functions, address);
}

/*
 * Most of the vDSO's symbols are one jump, to a local function that has lost its
 * name. Its addresses are its offsets.
 */
static void follow_jumps(struct binary *binary)
{
	struct symtab *symtab = &binary->symbols;
	size_t nr = buffer_count(&symtab->symbols, struct symbol), size = 0;
	const uint8_t *image = (void *)elf_rawfile(binary->elf, &size);

	for (size_t i = 0; i < nr; i++) {
		struct symbol symbol = ((struct symbol *)symtab->symbols.data)[i];
		uint64_t end = symbol.start + symbol.size;
		const struct symbol *target;
		int32_t distance;

		/* It may start with an endbr64. */
		if ((symbol.size != JUMP_SIZE && symbol.size != JUMP_SIZE + 4) ||
		    symbol.start > size || end > size || image[end - JUMP_SIZE] != JUMP_OPCODE)
			continue;
		memcpy(&distance, image + end - sizeof(distance), sizeof(distance));
		target = function_at(binary, end + distance);
		if (!target)
			continue;
		symbol.start = target->start;
		symbol.size = target->size;
		buffer_add(&symtab->symbols, &symbol, sizeof(symbol));
	}
}

static void load(struct binary *binary, uint64_t file_size, bool is_vdso)
{
	segments_read(&binary->segments, binary->elf);
	if (!elf_symbols_add(&binary->symbols, binary->module, binary->bias))
		binary->damage = "its symbol table is damaged";
	if (!find_sections(binary, file_size) || !binary->segments.size)
		binary->damage = "it is cut off or damaged";
	go_table_init(&binary->go, binary->elf);
	binary->go_words = xcalloc(binary->go.module.nr_functions, sizeof(void *));
	plt_add_stubs(&binary->symbols, binary->elf);
	if (is_vdso)
		follow_jumps(binary);
	symtab_finish(&binary->symbols);
}

/* libdw asks for the debug file by the program's own @link, and then for the one of dwz. */
static int find_debug_file(Dwfl_Module *module, void **user_data, __always_unused const char *name,
			   __always_unused Dwarf_Addr base, const char *path, const char *link,
			   GElf_Word checksum, char **found)
{
	const struct binary *binary = *user_data;
	struct debug_search search = binary->search;
	Dwarf_Addr bias;
	int fd;

	if (link && strcmp(link, dwelf_elf_gnu_debuglink(binary->elf, &checksum) ?: "")) {
		search.path = path ?: search.path;
		fd = debug_file_open_shared(&search, dwfl_module_getdwarf(module, &bias), found);
	} else {
		fd = debug_file_open(&search, binary->elf, found);
	}
	/* With this, libdw does not take the lack of a file for a failure. */
	errno = 0;
	return fd < 0 ? -1 : unpack_zstd_sections(fd);
}

/*
 * @fd stays the caller's. The strings of @search must last; a path that is none is
 * the vDSO's.
 *
 * Return: NULL if there is a *@problem.
 */
struct binary *binary_open(int fd, const struct debug_search *search, const char **problem)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = find_debug_file,
		.section_address = dwfl_offline_section_address,
	};
	const char *path = search->path;
	struct binary *binary;
	void **user_data;
	struct stat st = {};

	binary = xcalloc(1, sizeof(*binary));
	binary->search = *search;
	binary->dwfl = dwfl_begin(&callbacks);
	fd = unpack_zstd_sections(fcntl(fd, F_DUPFD_CLOEXEC, 0));
	if (binary->dwfl && fd >= 0 && !fstat(fd, &st)) {
		binary->module = dwfl_report_elf(binary->dwfl, path, path, fd, 0, false);
		if (!binary->module)
			close(fd);
		dwfl_report_end(binary->dwfl, NULL, NULL);
	}
	binary->elf = dwfl_module_getelf(binary->module, &binary->bias);
	if (!binary->elf) {
		*problem = fd < 0 ? strerror(errno) : dwfl_errmsg(-1);
		binary_close(binary);
		return NULL;
	}
	dwfl_module_info(binary->module, &user_data, NULL, NULL, NULL, NULL, NULL, NULL);
	*user_data = binary;
	load(binary, st.st_size, !strchr(path, '/'));
	return binary;
}

static struct symbol *find_function(struct binary *binary, uint64_t address,
				    struct function *function)
{
	struct symbol *symbol = symtab_find(&binary->symbols, address), *nameless = NULL;

	/* A symbol with no size must not lend its name to the stripped functions after it. */
	if (!symbol || symbol->open_ended)
		nameless = function_at(binary, address);
	if (nameless && (!symbol || nameless->start > symbol->start)) {
		function->start = nameless->start;
		return nameless;
	}
	if (symbol) {
		const char *file = symtab_string(&binary->symbols, symbol->module);

		function->start = symbol->start;
		function->name = symtab_string(&binary->symbols, symbol->name);
		function->file = *file ? file : NULL;
	}
	return symbol;
}

static void load_dwarf(struct binary *binary)
{
	Dwarf *dwarf = dwfl_module_getdwarf(binary->module, &binary->dwarf_bias);

	binary->dwarf_loaded = true;
	if (dwarf)
		debug_info_init(&binary->debug_info, dwarf);
	else
		binary->debug_info.damaged = binary->has_own_dwarf;
}

/* Go's table has all that its DWARF has, and need not be unpacked. */
static void **describe_go(struct binary *binary, const struct go_function *function,
			  uint64_t address, bool in_detail, struct buffer *scopes)
{
	const struct symbol *symbol = symtab_find(&binary->symbols, address);
	struct scope scope = { .function.name = function->name };

	/* A symbol has the types of a generic function, which older tables leave out. */
	if (symbol && symbol->start == function->start)
		find_function(binary, address, &scope.function);
	buffer_add(scopes, &scope, sizeof(scope));
	if (in_detail)
		go_describe(&binary->go, function, address, scopes);
	binary->has_go_details |= in_detail;
	return &binary->go_words[function->index];
}

/*
 * Fills the empty @scopes with the function at @offset, if one is known. @in_detail,
 * those that are inlined there follow, outermost first, and each has its line.
 *
 * Return: a word that is the caller's for that function, NULL at first; or NULL.
 */
void **binary_describe(struct binary *binary, uint64_t offset, bool in_detail,
		       struct buffer *scopes)
{
	struct go_function function;
	struct scope scope = {};
	struct symbol *symbol;
	uint64_t address, end;

	if (!segments_address(&binary->segments, offset, &address))
		return NULL;
	/* C code that Go's own linker has put in lies between its functions, with no frames. */
	if (go_table_find(&binary->go, address, &function) &&
	    go_frame_size(&binary->go, &function, address, &end) >= 0)
		return describe_go(binary, &function, address, in_detail, scopes);
	symbol = find_function(binary, address, &scope.function);
	if (!symbol)
		return NULL;
	buffer_add(scopes, &scope, sizeof(scope));
	if (in_detail && !binary->dwarf_loaded)
		load_dwarf(binary);
	if (in_detail)
		debug_info_describe(&binary->debug_info,
				    address + binary->bias - binary->dwarf_bias, scopes);
	return &symbol->user;
}

/* Return: whether it has been described in detail, and had debug information for that. */
bool binary_has_details(const struct binary *binary)
{
	return binary->debug_info.units.size || binary->has_go_details;
}

/* Return: whether its symbols are from a package of debug files. */
bool binary_has_system_debug_file(struct binary *binary)
{
	const char *path = NULL;

	dwfl_module_info(binary->module, NULL, NULL, NULL, NULL, NULL, NULL, &path);
	return path && !strncmp(path, SYSTEM_DEBUG_FILES, strlen(SYSTEM_DEBUG_FILES));
}

/* Return: what was found to be wrong with it so far, or NULL. */
const char *binary_damage(const struct binary *binary)
{
	return binary->damage ?: binary->go.is_damaged ? GO_TABLE_DAMAGE :
	       binary->debug_info.damaged ? "its debug information is damaged" : NULL;
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	debug_info_free(&binary->debug_info);
	free(binary->go_words);
	symtab_free(&binary->functions);
	symtab_free(&binary->symbols);
	buffer_free(&binary->segments);
	dwfl_end(binary->dwfl);
	free(binary);
}
