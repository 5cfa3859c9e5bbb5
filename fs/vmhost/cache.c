// SPDX-License-Identifier: GPL-2.0
/*
 * The page cache, which holds copies for private mappings and is never dirty. A change
 * by the guest drops the pages that it touches. One by the host is noticed at the next
 * mmap(), which is all that POSIX promises a private mapping.
 */
#include <linux/highmem.h>
#include <linux/mm.h>
#include <linux/pagemap.h>

#include "vmhost.h"

static int read_folio(struct file *file, struct folio *folio)
{
	void *memory = kmap_local_folio(folio, 0);
	struct vmhost_request request = {
		VMHOST_ON_FILE(VMHOST_READ, file),
		.offset = folio_pos(folio),
		.data = vmhost_buffer(memory, PAGE_SIZE),
	};
	s64 size = vmhost_call(&request);

	if (size >= 0)
		memset(memory + size, 0, PAGE_SIZE - size);
	kunmap_local(memory);
	folio_end_read(folio, size >= 0);
	return min_t(s64, size, 0);
}

const struct address_space_operations vmhost_cache_ops = {
	.read_folio	= read_folio,
	.dirty_folio	= noop_dirty_folio,
};

/* Have the next mmap() drop the cache, whether or not the host's date tells of a change. */
void vmhost_doubt_cache(struct inode *inode)
{
	WRITE_ONCE(vmhost_node(inode)->cached_version, 0);
}

/* The guest has written the bytes from @start up to @end. */
void vmhost_note_change(struct inode *inode, loff_t start, loff_t end)
{
	pgoff_t first = start >> PAGE_SHIFT, last = (end - 1) >> PAGE_SHIFT;

	spin_lock(&inode->i_lock);
	if (end > i_size_read(inode))
		i_size_write(inode, end);
	spin_unlock(&inode->i_lock);

	vmhost_doubt_cache(inode);
	invalidate_inode_pages2_range(inode->i_mapping, first, last);
	/* A shared mapping has the new bytes, but the emulator has translated the old. */
	if (READ_ONCE(vmhost_node(inode)->shares_code))
		vmhost_end_loans(inode, first, last);
}

/*
 * Make @request, which may change or cut off all from @start on. A page that the host
 * has lent must not outlast its part of the file.
 */
int vmhost_call_to_resize(struct inode *inode, struct vmhost_request *request, loff_t start)
{
	struct address_space *mapping = inode->i_mapping;
	int err;

	filemap_invalidate_lock(mapping);
	vmhost_end_loans(inode, start >> PAGE_SHIFT, ULONG_MAX);
	err = vmhost_call(request) ?: vmhost_refresh(inode, NULL);
	vmhost_doubt_cache(inode);
	invalidate_inode_pages2_range(mapping, start >> PAGE_SHIFT, ULONG_MAX);
	truncate_pagecache(inode, i_size_read(inode));
	filemap_invalidate_unlock(mapping);
	return err;
}

/* The host may have made the file longer. */
static vm_fault_t fault(struct vm_fault *vmf)
{
	struct inode *inode = file_inode(vmf->vma->vm_file);

	if ((loff_t)vmf->pgoff << PAGE_SHIFT >= i_size_read(inode))
		vmhost_refresh(inode, NULL);
	return filemap_fault(vmf);
}

static const struct vm_operations_struct cached_ops = {
	.fault		= fault,
	.map_pages	= filemap_map_pages,
};

int vmhost_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct vmhost_node *node = vmhost_node(file_inode(file));
	struct vmhost_attr attr;
	int err = vmhost_refresh(&node->inode, &attr);

	if (err)
		return err;
	if (vma->vm_flags & VM_MAYSHARE && node->id.writable) {
		vmhost_share(file, vma);
		return 0;
	}
	/* A store to a shared mapping need not change the date. */
	if (atomic_read(&node->sharers))
		attr.version = 0;
	if (!attr.version || attr.version != READ_ONCE(node->cached_version))
		invalidate_inode_pages2(file->f_mapping);
	WRITE_ONCE(node->cached_version, attr.version);
	vma->vm_ops = &cached_ops;
	return 0;
}
