// SPDX-License-Identifier: GPL-2.0
/* Shared mappings of files that the guest may change. Their pages are the host's own. */
#include <linux/mm.h>
#include <linux/pagemap.h>

#include "loans.h"

/* How many a read maps at once, as from the page cache. */
#define PAGES_AROUND	BIT(VMHOST_MIN_RUN_ORDER)

/* A fault that the host cannot serve, as on a full disk, would kill the emulator. */
static int prepare_pages(struct file *file, const struct vmhost_loan *loan, pgoff_t first,
			 pgoff_t end, bool to_write)
{
	struct vmhost_request request = {
		VMHOST_ON_FILE(VMHOST_PREPARE, file),
		.page = vmhost_loan_pfn(loan, first),
		.length = (end - first) << PAGE_SHIFT,
		.flags = to_write,
	};

	return vmhost_call(&request);
}

/* Return: whether the page of the fault has been prepared with the others. */
static bool map_around(const struct vm_fault *vmf, const struct vmhost_loan *loan, pgoff_t file_end)
{
	struct vm_area_struct *vma = vmf->vma;
	pgoff_t start = round_down(vmf->pgoff, PAGES_AROUND), first = max(start, vma->vm_pgoff);
	pgoff_t end = min3(start + PAGES_AROUND, vma->vm_pgoff + vma_pages(vma), file_end);

	if (vmf->flags & FAULT_FLAG_WRITE || prepare_pages(vma->vm_file, loan, first, end, false))
		return false;
	for (pgoff_t index = first; index < end; index++)
		if (index != vmf->pgoff)
			vm_insert_page(vma, vma->vm_start + ((index - vma->vm_pgoff) << PAGE_SHIFT),
				       pfn_to_page(vmhost_loan_pfn(loan, index)));
	return true;
}

static vm_fault_t find_page(struct vm_fault *vmf, pgoff_t file_end)
{
	struct file *file = vmf->vma->vm_file;
	struct vmhost_loan *loan;

	guard(mutex)(&vmhost_loans_lock);
	loan = vmhost_find_loan(file_inode(file), vmf->pgoff) ?:
	       vmhost_start_loan(file, vmf->pgoff);
	if (IS_ERR(loan))
		return vmf_error(PTR_ERR(loan));
	if (!map_around(vmf, loan, file_end) &&
	    prepare_pages(file, loan, vmf->pgoff, vmf->pgoff + 1, false))
		return VM_FAULT_SIGBUS;
	vmf->page = pfn_to_page(vmhost_loan_pfn(loan, vmf->pgoff));
	get_page(vmf->page);
	lock_page(vmf->page);
	return VM_FAULT_LOCKED;
}

static vm_fault_t fault(struct vm_fault *vmf)
{
	struct inode *inode = file_inode(vmf->vma->vm_file);
	vm_fault_t result = VM_FAULT_SIGBUS;
	struct vmhost_attr attr;

	filemap_invalidate_lock_shared(inode->i_mapping);
	if (!vmhost_refresh(inode, &attr) && (u64)vmf->pgoff << PAGE_SHIFT < attr.size)
		result = find_page(vmf, DIV_ROUND_UP_ULL(attr.size, PAGE_SIZE));
	filemap_invalidate_unlock_shared(inode->i_mapping);
	return result;
}

/* The host finds room for the page, and dates the file. The loan may have ended by now. */
static vm_fault_t make_writable(struct vm_fault *vmf)
{
	struct file *file = vmf->vma->vm_file;
	struct vmhost_loan *loan;

	guard(mutex)(&vmhost_loans_lock);
	loan = vmhost_find_loan(file_inode(file), vmf->pgoff);
	if (!loan || vmhost_loan_pfn(loan, vmf->pgoff) != page_to_pfn(vmf->page))
		return VM_FAULT_NOPAGE;
	if ((!loan->is_writable && vmhost_borrow(loan, file, true)) ||
	    prepare_pages(file, loan, vmf->pgoff, vmf->pgoff + 1, true))
		return VM_FAULT_SIGBUS;
	lock_page(vmf->page);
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
	if (!atomic_xchg(&vmhost_file(file)->is_sharer, true))
		atomic_inc(&node->sharers);
}

/*
 * At the last close, so after all of its mappings. A loan keeps the host's file open.
 * To end one that another file has just begun costs only a fault.
 */
void vmhost_unshare(struct file *file)
{
	struct inode *inode = file_inode(file);

	if (!atomic_read(&vmhost_file(file)->is_sharer))
		return;
	vmhost_doubt_cache(inode);
	if (atomic_dec_and_test(&vmhost_node(inode)->sharers))
		vmhost_end_loans(inode, 0, ULONG_MAX);
}
