// SPDX-License-Identifier: GPL-2.0
/*
 * Shared mappings. The emulator maps a page of the host's file in the place of a page of
 * our memory: the host lends it. So there is one copy for all guests and the host, and
 * nothing to write back.
 *
 * Each such page splits a mapping of the emulator's, of which a host allows 65,530.
 * So these pages are few, and never return to the allocator. When all are in use, the
 * oldest loan ends. They are not in the page cache, but have their mapping and index set,
 * by which a futex is known.
 */
#include <linux/mm.h>
#include <linux/pagemap.h>
#include <linux/reboot.h>

#include "vmhost.h"

#define MAX_PAGES	30000UL
#define PAGES_AROUND	16	/* that a read maps at once, as from the page cache */

/* Taken after a mapping's invalidate_lock, and before the lock of a page. */
static DEFINE_MUTEX(loans_lock);
static LIST_HEAD(spare_pages);
static LIST_HEAD(lent_pages);	/* oldest first */
static unsigned long nr_pages;

static void take_back(struct folio *folio)
{
	struct vmhost_request request = { .op = VMHOST_TAKE_BACK, .page = folio_pfn(folio) };

	vmhost_call(&request);
}

/* A fault holds the lock of its page until that is mapped. */
static void end_loan(struct folio *folio)
{
	struct address_space *mapping = folio->mapping;

	lockdep_assert_held(&loans_lock);
	folio_lock(folio);
	unmap_mapping_pages(mapping, folio->index, 1, false);
	folio->mapping = NULL;
	folio_unlock(folio);
	xa_erase(&vmhost_node(mapping->host)->loans, folio->index);
	take_back(folio);
	list_move_tail(&folio->lru, &spare_pages);
}

static void end_loans(struct vmhost_node *node, pgoff_t first, pgoff_t last)
{
	struct folio *folio;
	unsigned long index;

	xa_for_each_range(&node->loans, index, folio, first, last)
		end_loan(folio);
}

void vmhost_end_loans(struct inode *inode, pgoff_t first, pgoff_t last)
{
	guard(mutex)(&loans_lock);
	end_loans(vmhost_node(inode), first, last);
}

/* One that something still holds, such as a pipe, must not show another file. */
static struct folio *find_spare_page(void)
{
	struct folio *folio;

	list_for_each_entry(folio, &spare_pages, lru)
		if (folio_ref_count(folio) == 1)
			return folio;
	if (nr_pages >= min(MAX_PAGES, totalram_pages() / 8))
		return NULL;
	folio = folio_alloc(GFP_HIGHUSER & ~__GFP_FS, 0);
	if (folio) {
		list_add(&folio->lru, &spare_pages);
		nr_pages++;
	}
	return folio;
}

static int borrow(struct file *file, struct folio *folio, pgoff_t index, bool to_write)
{
	struct vmhost_request request = {
		VMHOST_ON_FILE(VMHOST_LEND, file),
		.offset = (loff_t)index << PAGE_SHIFT,
		.page = folio_pfn(folio),
		.flags = to_write,
	};

	return vmhost_call(&request);
}

/* Return: the page of @file at @index. Only if @must does another loan end for it. */
static struct folio *get_loan(struct file *file, pgoff_t index, bool must)
{
	struct xarray *loans = &vmhost_node(file_inode(file))->loans;
	struct folio *folio = xa_load(loans, index);
	int err;

	if (folio)
		return folio;
	while (!(folio = find_spare_page()) && must && !list_empty(&lent_pages))
		end_loan(list_first_entry(&lent_pages, struct folio, lru));
	if (!folio || xa_is_err(xa_store(loans, index, folio, GFP_NOFS)))
		return ERR_PTR(-ENOMEM);
	err = borrow(file, folio, index, false);
	if (err) {
		xa_erase(loans, index);
		return ERR_PTR(err);
	}
	folio->mapping = file->f_mapping;
	folio->index = index;
	list_move_tail(&folio->lru, &lent_pages);
	return folio;
}

static void map_around(const struct vm_fault *vmf, pgoff_t end)
{
	struct vm_area_struct *vma = vmf->vma;
	unsigned long first = ALIGN_DOWN(vmf->address, PAGES_AROUND * PAGE_SIZE);
	unsigned long limit = min(first + PAGES_AROUND * PAGE_SIZE, vma->vm_end);

	for (unsigned long at = max(first, vma->vm_start); at < limit; at += PAGE_SIZE) {
		pgoff_t index = linear_page_index(vma, at);
		struct folio *folio;

		if (index == vmf->pgoff || index >= end)
			continue;
		folio = get_loan(vma->vm_file, index, false);
		if (!IS_ERR(folio))
			vm_insert_page(vma, at, &folio->page);
	}
}

static vm_fault_t map_loan(struct vm_fault *vmf, pgoff_t end)
{
	struct folio *folio;

	if (vmf->pgoff >= end)
		return VM_FAULT_SIGBUS;
	guard(mutex)(&loans_lock);
	if (!(vmf->flags & FAULT_FLAG_WRITE))
		map_around(vmf, end);
	folio = get_loan(vmf->vma->vm_file, vmf->pgoff, true);
	if (IS_ERR(folio))
		return vmf_error(PTR_ERR(folio));
	folio_get(folio);
	folio_lock(folio);
	vmf->page = &folio->page;
	return VM_FAULT_LOCKED;
}

static vm_fault_t fault(struct vm_fault *vmf)
{
	struct inode *inode = file_inode(vmf->vma->vm_file);
	vm_fault_t result = VM_FAULT_SIGBUS;
	struct vmhost_attr attr;

	filemap_invalidate_lock_shared(inode->i_mapping);
	if (!vmhost_refresh(inode, &attr))
		result = map_loan(vmf, DIV_ROUND_UP_ULL(attr.size, PAGE_SIZE));
	filemap_invalidate_unlock_shared(inode->i_mapping);
	return result;
}

/* The host finds room for the page, and dates the file. */
static vm_fault_t make_writable(struct vm_fault *vmf)
{
	struct folio *folio = page_folio(vmf->page);
	struct file *file = vmf->vma->vm_file;

	guard(mutex)(&loans_lock);
	if (folio->mapping != file->f_mapping || folio->index != vmf->pgoff)
		return VM_FAULT_NOPAGE;
	if (borrow(file, folio, folio->index, true)) {
		end_loan(folio);
		return VM_FAULT_SIGBUS;
	}
	folio_lock(folio);
	return VM_FAULT_LOCKED;
}

static const struct vm_operations_struct shared_ops = {
	.fault		= fault,
	.page_mkwrite	= make_writable,
};

void vmhost_share(struct file *file, struct vm_area_struct *vma)
{
	struct vmhost_node *node = vmhost_node(file_inode(file));

	vm_flags_set(vma, VM_MIXEDMAP);
	vma->vm_ops = &shared_ops;
	if (vma->vm_flags & VM_EXEC)
		WRITE_ONCE(node->shares_code, true);

	guard(mutex)(&loans_lock);
	if (!vmhost_file(file)->is_sharer)
		WRITE_ONCE(node->sharers, node->sharers + 1);
	vmhost_file(file)->is_sharer = true;
}

/* At the last close, so after all of its mappings. A loan keeps the host's file open. */
void vmhost_unshare(struct file *file)
{
	struct vmhost_node *node = vmhost_node(file_inode(file));

	if (!vmhost_file(file)->is_sharer)
		return;
	guard(mutex)(&loans_lock);
	vmhost_doubt_cache(&node->inode);
	WRITE_ONCE(node->sharers, node->sharers - 1);
	if (!node->sharers)
		end_loans(node, 0, ULONG_MAX);
}

/* After a kexec, the next kernel would take the host's files for free memory. */
static int end_all_loans(struct notifier_block *block, unsigned long event, void *unused)
{
	guard(mutex)(&loans_lock);
	while (!list_empty(&lent_pages))
		end_loan(list_first_entry(&lent_pages, struct folio, lru));
	list_del_init(&spare_pages);
	nr_pages = MAX_PAGES;
	return NOTIFY_OK;
}

static struct notifier_block reboot_notifier = { .notifier_call = end_all_loans };

void vmhost_start_loans(void)
{
	register_reboot_notifier(&reboot_notifier);
}
