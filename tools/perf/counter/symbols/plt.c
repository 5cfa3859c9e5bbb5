// SPDX-License-Identifier: GPL-2.0
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/plt.h"
#include "util/util.h"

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
		struct symbol symbol = { .start = header->sh_addr + at, .size = size };
		uint64_t next;
		int32_t distance;
		char *name;

		if (!jump)
			continue;
		memcpy(&distance, jump + 2, sizeof(distance));
		next = header->sh_addr + (jump - (char *)code->d_buf) + jump_size;
		import = hash_find(imports, next + distance, 0);
		if (!import)
			continue;
		name = xasprintf("%s" PLT_SUFFIX, import);
		symtab_add(symtab, &symbol, name, false);
		free(name);
	}
}

void plt_add_stubs(struct symtab *symtab, Elf *elf)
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
