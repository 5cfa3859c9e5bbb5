// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "symbols/elf_symbols.h"
#include "util/util.h"

/* Return: how far @sym may reach, or 0 if it is no code. _init must not swallow the PLT. */
static uint64_t reach_of(Elf *elf, GElf_Word section, const GElf_Sym *sym)
{
	int type = GELF_ST_TYPE(sym->st_info);
	GElf_Shdr header;

	if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
	    section == SHN_UNDEF || section == SHN_ABS)
		return 0;
	/* A file need not have a table of sections. */
	if (!gelf_getshdr(elf_getscn(elf, section), &header))
		return sym->st_size;
	if (!(header.sh_flags & SHF_EXECINSTR) || sym->st_value - header.sh_addr >= header.sh_size)
		return 0;
	return sym->st_size ?: header.sh_addr + header.sh_size - sym->st_value;
}

/* rustc, and optimisation at link time, make up names that change with each build. */
static bool is_source(const char *name)
{
	return strchr(name, '.') && !strstr(name, "-cgu.") && !strstr(name, ".ltrans");
}

static void add_without_version(struct symtab *symtab, struct symbol *symbol, const char *name,
				bool is_local)
{
	const char *version = strchr(name, '@');
	char *plain = version ? xasprintf("%.*s", (int)(version - name), name) : NULL;

	symtab_add(symtab, symbol, plain ?: name, is_local);
	free(plain);
}

/*
 * libdw finds the best table: the file's own, that of a separate debug file, or
 * the dynamic one. @symtab is empty, and gets the addresses that the file has.
 *
 * Return: false if a part of the table could not be read.
 */
bool elf_symbols_add(struct symtab *symtab, Dwfl_Module *module, Dwarf_Addr bias)
{
	uint32_t source = symtab_add_string(symtab, "");
	int nr = dwfl_module_getsymtab(module);
	bool whole = true;

	for (int i = 1; i < nr; i++) {
		struct symbol symbol = {};
		const char *name;
		GElf_Word section;
		bool is_local;
		GElf_Sym sym;
		Elf *elf;

		name = dwfl_module_getsym_info(module, i, &sym, &symbol.start, &section, &elf,
					       NULL);
		if (!name) {
			whole = false;
			continue;
		}
		/* Local symbols follow the name of their source. */
		if (GELF_ST_TYPE(sym.st_info) == STT_FILE)
			source = is_source(name) ? symtab_add_string(symtab, name) : 0;

		is_local = GELF_ST_BIND(sym.st_info) == STB_LOCAL;
		symbol.start -= bias;
		symbol.size = MIN(reach_of(elf, section, &sym), UINT32_MAX);
		symbol.open_ended = !sym.st_size;
		symbol.module = is_local ? source : 0;
		if (*name && symbol.size)
			add_without_version(symtab, &symbol, name, is_local);
	}
	return whole;
}
