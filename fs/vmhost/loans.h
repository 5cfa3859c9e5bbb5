/* SPDX-License-Identifier: GPL-2.0 */
/* What shared.c needs of loans.c. */
#ifndef VMHOST_LOANS_H
#define VMHOST_LOANS_H

#include "vmhost.h"

#define VMHOST_MIN_RUN_ORDER	4

/* A run of pages, which is aligned to its length both in memory and in the file. */
struct vmhost_loan {
	struct list_head link;
	unsigned long pfn;

	/* While it is lent */
	struct inode *inode;
	pgoff_t index;
	bool is_writable;
};

/*
 * Guards all loans, and is needed for the functions below. It is taken after a mapping's
 * invalidate_lock, and before the lock of a page.
 */
extern struct mutex vmhost_loans_lock;

struct vmhost_loan *vmhost_find_loan(struct inode *inode, pgoff_t index);
struct vmhost_loan *vmhost_start_loan(struct file *file, pgoff_t index);
int vmhost_borrow(struct vmhost_loan *loan, struct file *file, bool to_write);

static inline unsigned long vmhost_loan_pfn(const struct vmhost_loan *loan, pgoff_t index)
{
	return loan->pfn + (index - loan->index);
}

#endif /* VMHOST_LOANS_H */
