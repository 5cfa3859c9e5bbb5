// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/symtab.h"

/* kallsyms gives no sizes. No function is longer than this. */
#define MAX_KERNEL_SYMBOL	(128 << 10)

static uint32_t add_string(struct symtab *symtab, const char *string, size_t len)
{
	uint32_t offset = symtab->names.size;

	buffer_add(&symtab->names, string, len);
	buffer_add(&symtab->names, "", 1);
	return offset;
}

/* Of aliases, people know the global one with the fewest underscores before it. */
static void add_symbol(struct symtab *symtab, struct symbol *symbol, const char *name,
		       bool is_local)
{
	size_t len = strcspn(name, "@");	/* without a version */

	symbol->name = add_string(symtab, name, len);
	symbol->rank = symbol->open_ended << 15 | is_local << 14 |
		       MIN(strspn(name, "_"), 3) << 12 | MIN(len, 0xfff);
	buffer_add(&symtab->symbols, symbol, sizeof(*symbol));
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return compare_u64(a->start, b->start) ?: compare_u64(a->rank, b->rank) ?:
	       compare_u64(a->name, b->name);
}

/* Sorts the table, and drops aliases and the labels that lie inside a function. */
static void finish(struct symtab *symtab)
{
	size_t nr = buffer_count(&symtab->symbols, struct symbol);
	struct symbol *symbols = (void *)symtab->symbols.data, *last = symbols;

	if (!nr)
		return;
	qsort(symbols, nr, sizeof(*symbols), compare_symbols);
	for (size_t i = 1; i < nr; i++) {
		uint64_t gap = symbols[i].start - last->start;

		if (!gap || (gap < last->size && !last->open_ended && symbols[i].open_ended))
			continue;
		last->size = MIN(last->size, gap);
		*++last = symbols[i];
	}
	symtab->symbols.size = (last + 1 - symbols) * sizeof(*symbols);
}

static int compare_address(const void *key, const void *item)
{
	const struct symbol *symbol = item;
	const uint64_t *address = key;

	return *address < symbol->start ? -1 : *address - symbol->start >= symbol->size;
}

struct symbol *symtab_find(const struct symtab *symtab, uint64_t address)
{
	if (!symtab->symbols.size)
		return NULL;
	return bsearch(&address, symtab->symbols.data,
		       buffer_count(&symtab->symbols, struct symbol), sizeof(struct symbol),
		       compare_address);
}

void symtab_free(struct symtab *symtab)
{
	buffer_free(&symtab->symbols);
	buffer_free(&symtab->names);
}

/* A line is "ADDRESS TYPE NAME", with "\t[MODULE]" after it if there is one. */
static void add_kallsyms_line(struct symtab *symtab, char *line, uint64_t *anchor)
{
	struct symbol symbol = { .size = MAX_KERNEL_SYMBOL, .open_ended = true };
	char *type, *name, *module;

	symbol.start = strtoull(line, &line, 16);
	type = strtok_r(line, " ", &line);
	name = strtok_r(NULL, "\t\n", &line);
	module = strtok_r(NULL, "\n", &line);
	if (!symbol.start || !name || !strchr("tTwW", *type))
		return;

	if (!strcmp(name, KERNEL_ANCHOR))
		*anchor = symbol.start;
	if (module)
		symbol.module = add_string(symtab, module, strlen(module));
	add_symbol(symtab, &symbol, name, islower(*type));
}

/*
 * Sets *@anchor to the address of KERNEL_ANCHOR, or to 0.
 * Return: false if there are no symbols, as when the kernel hides their addresses.
 */
bool symtab_load_kallsyms(struct symtab *symtab, const char *path, uint64_t *anchor)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t room;

	*anchor = 0;
	if (!file)
		return false;
	add_string(symtab, KERNEL_NAME, strlen(KERNEL_NAME));	/* module 0 */
	while (getline(&line, &room, file) > 0)
		add_kallsyms_line(symtab, line, anchor);
	free(line);
	fclose(file);
	finish(symtab);
	return symtab->symbols.size;
}

/* A recording can name anything, and opening a device or a FIFO has effects. */
static int open_regular(const char *path)
{
	struct stat st;

	if (stat(path, &st))
		return -1;
	if (!S_ISREG(st.st_mode)) {
		errno = ENOEXEC;
		return -1;
	}
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static bool get_build_id(Elf *elf, struct build_id *id)
{
	const void *bytes;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	if (size <= 0 || size > BUILD_ID_MAX)
		return false;
	*id = (struct build_id){ .size = size };
	memcpy(id->bytes, bytes, size);
	return true;
}

/* Leaves @id as it is if @path has none. */
void read_build_id(const char *path, struct build_id *id)
{
	int fd = open_regular(path);
	Elf *elf;

	if (fd < 0)
		return;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	get_build_id(elf, id);
	elf_end(elf);
	close(fd);
}

/* How far a symbol without a size may reach: _init must not swallow the PLT. */
static uint64_t rest_of_section(Elf *elf, GElf_Word section, const GElf_Sym *sym)
{
	GElf_Shdr header;

	if (!gelf_getshdr(elf_getscn(elf, section), &header))
		return 0;
	return header.sh_addr + header.sh_size - sym->st_value;
}

/* Samples are looked up by their offset in the file, wherever it was loaded. */
static void add_segment(struct symtab *symtab, Dwfl_Module *module, const GElf_Phdr *segment,
			Dwarf_Addr bias)
{
	int nr = dwfl_module_getsymtab(module);

	for (int i = 1; i < nr; i++) {
		struct symbol symbol = {};
		GElf_Addr address;
		const char *name;
		GElf_Word section;
		GElf_Sym sym;
		Elf *elf;
		int type;

		name = dwfl_module_getsym_info(module, i, &sym, &address, &section, &elf, NULL);
		if (!name || !*name || section == SHN_UNDEF || section == SHN_ABS)
			continue;
		type = GELF_ST_TYPE(sym.st_info);
		address -= bias + segment->p_vaddr;
		if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
		    address >= segment->p_filesz)
			continue;

		symbol.start = segment->p_offset + address;
		symbol.open_ended = !sym.st_size;
		symbol.size = MIN(sym.st_size ?: rest_of_section(elf, section, &sym), UINT32_MAX);
		add_symbol(symtab, &symbol, name, GELF_ST_BIND(sym.st_info) == STB_LOCAL);
	}
}

/* Maps each slot of the global offset table to the name of the function that goes there. */
static void find_imports(Elf *elf, struct hash *imports)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(elf, section))) {
		GElf_Shdr header, table_header;
		Elf_Data *relocations, *table;
		GElf_Rela relocation;
		GElf_Sym sym;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
		    !gelf_getshdr(elf_getscn(elf, header.sh_link), &table_header))
			continue;
		relocations = elf_getdata(section, NULL);
		table = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
		for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
			char *name = NULL;

			if (gelf_getsym(table, GELF_R_SYM(relocation.r_info), &sym))
				name = elf_strptr(elf, table_header.sh_link, sym.st_name);
			if (name && *name)
				hash_insert(imports, relocation.r_offset, 0, name);
		}
	}
}

/* On x86-64 a stub has a "jmp *slot(%rip)", which tells whose it is. */
static void add_stubs(struct symtab *symtab, const struct hash *imports, const GElf_Shdr *header,
		      const Elf_Data *code)
{
	const size_t size = header->sh_entsize ?: 16, jump_size = 6;

	for (size_t at = 0; size >= jump_size && size <= code->d_size - at; at += size) {
		const char *jump = memmem(code->d_buf + at, size - 4, "\xff\x25", 2), *import;
		struct symbol symbol = { .start = header->sh_offset + at, .size = size };
		uint64_t next;
		int32_t distance;

		if (!jump)
			continue;
		memcpy(&distance, jump + 2, sizeof(distance));
		next = header->sh_addr + (jump - (char *)code->d_buf) + jump_size;
		import = hash_find(imports, next + distance, 0);
		if (!import)
			continue;
		symbol.name = symtab->names.size;
		buffer_add(&symtab->names, import, strlen(import));
		buffer_add(&symtab->names, PLT_SUFFIX, sizeof(PLT_SUFFIX));
		buffer_add(&symtab->symbols, &symbol, sizeof(symbol));
	}
}

/* The stubs through which libraries are called have no symbols of their own. */
static void add_plt(struct symtab *symtab, Elf *elf)
{
	struct hash imports = {};
	Elf_Scn *section = NULL;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return;
	find_imports(elf, &imports);
	while ((section = elf_nextscn(elf, section))) {
		const Elf_Data *code;
		GElf_Shdr header;

		if (!gelf_getshdr(section, &header) ||
		    strncmp(elf_strptr(elf, names, header.sh_name) ?: "", ".plt", 4))
			continue;
		code = elf_getdata(section, NULL);
		if (code && code->d_buf)
			add_stubs(symtab, &imports, &header, code);
	}
	hash_free(&imports, NULL);
}

static const char *add_module(struct symtab *symtab, Dwfl_Module *module,
			      const struct build_id *expected)
{
	struct build_id id;
	GElf_Phdr segment;
	Dwarf_Addr bias;
	Elf *elf;

	elf = dwfl_module_getelf(module, &bias);
	if (!elf)
		return dwfl_errmsg(-1);
	if (expected->size && (!get_build_id(elf, &id) || memcmp(&id, expected, sizeof(id))))
		return "it has changed since it was recorded";

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			add_segment(symtab, module, &segment, bias);
	}
	add_plt(symtab, elf);
	finish(symtab);
	return NULL;
}

/*
 * libdw finds the best table: the file's own, that of a separate debug file by
 * build ID or debug link in @debug_path, or the dynamic one.
 * Return: NULL, or why there are no symbols.
 */
const char *symtab_load_elf(struct symtab *symtab, const char *path,
			    const struct build_id *expected, char *debug_path)
{
	const Dwfl_Callbacks callbacks = {
		.find_debuginfo = dwfl_standard_find_debuginfo,
		.section_address = dwfl_offline_section_address,
		.debuginfo_path = &debug_path,
	};
	Dwfl_Module *module;
	const char *problem;
	Dwfl *dwfl;
	int fd;

	/* Or libdw would tell a server what was profiled, and wait for it. */
	unsetenv("DEBUGINFOD_URLS");
	fd = open_regular(path);
	if (fd < 0)
		return strerror(errno);
	dwfl = dwfl_begin(&callbacks);
	module = dwfl ? dwfl_report_elf(dwfl, path, path, fd, 0, false) : NULL;
	if (module) {
		dwfl_report_end(dwfl, NULL, NULL);
		problem = add_module(symtab, module, expected);
	} else {
		problem = dwfl_errmsg(-1);
		close(fd);
	}
	dwfl_end(dwfl);
	return problem;
}
