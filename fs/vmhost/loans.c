// SPDX-License-Identifier: GPL-2.0
/*
 * The memory behind shared mappings. The emulator maps a run of pages of the host's file
 * in the place of a run of ours: the host lends them. So there is one copy for all guests
 * and the host, and nothing to write back.
 *
 * These pages are not in the page cache, but have their mapping and index set, by which a
 * futex is known. When memory is short, the oldest loans end.
 */
#include <linux/mm.h>
#include <linux/pagemap.h>
#include <linux/reboot.h>
#include <linux/shrinker.h>
#include <linux/slab.h>
#include <linux/swap.h>

#include "loans.h"

/*
 * Each run that was ever lent stays a mapping of its own in the emulator, and a host
 * allows 65,530 of those. So runs are long enough for all memory to hold only so many.
 */
#define MAX_RUNS	32768

/* These are never freed, so that a fault can be served however split up memory is. */
#define RESERVED_RUNS	8

DEFINE_MUTEX(vmhost_loans_lock);	/* also guards all of these */
static LIST_HEAD(spare_runs);
static LIST_HEAD(lent_runs);	/* oldest first */
static unsigned long nr_runs;
static unsigned int run_order;
static bool is_shutting_down;

#define RUN_PAGES	BIT(run_order)

#define for_each_folio_in(folio, loan) \
	for (unsigned long i = 0; i < RUN_PAGES && (folio = pfn_folio((loan)->pfn + i)); i++)

static struct vmhost_request about_run(enum vmhost_op op, const struct vmhost_loan *loan)
{
	return (struct vmhost_request){
		.op = op, .page = loan->pfn, .length = RUN_PAGES << PAGE_SHIFT,
	};
}

/* A fault holds the lock of its page until that is mapped. */
static void end_loan(struct vmhost_loan *loan)
{
	struct vmhost_request request = about_run(VMHOST_TAKE_BACK, loan);
	struct folio *folio;

	lockdep_assert_held(&vmhost_loans_lock);
	for_each_folio_in(folio, loan) {
		folio_lock(folio);
		folio_unlock(folio);
	}
	unmap_mapping_pages(loan->inode->i_mapping, loan->index, RUN_PAGES, false);
	for_each_folio_in(folio, loan)
		folio->mapping = NULL;
	xa_erase(&vmhost_node(loan->inode)->loans, loan->index >> run_order);
	vmhost_call(&request);
	list_move(&loan->link, &spare_runs);
}

/* End those that have any of the pages from @first to @last. */
void vmhost_end_loans(struct inode *inode, pgoff_t first, pgoff_t last)
{
	struct vmhost_loan *loan;
	unsigned long index;

	guard(mutex)(&vmhost_loans_lock);
	xa_for_each_range(&vmhost_node(inode)->loans, index, loan, first >> run_order,
			  last >> run_order)
		end_loan(loan);
}

static struct vmhost_loan *add_run(void)
{
	struct vmhost_loan *loan = kzalloc(sizeof(*loan), GFP_KERNEL);
	struct page *pages = alloc_pages(GFP_HIGHUSER | __GFP_NORETRY | __GFP_NOWARN, run_order);

	if (!loan || !pages) {
		if (pages)
			__free_pages(pages, run_order);
		kfree(loan);
		return NULL;
	}
	split_page(pages, run_order);
	loan->pfn = page_to_pfn(pages);
	list_add(&loan->link, &spare_runs);
	WRITE_ONCE(nr_runs, nr_runs + 1);
	return loan;
}

static void free_run(struct vmhost_loan *loan)
{
	struct folio *folio;

	for_each_folio_in(folio, loan)
		folio_put(folio);
	list_del(&loan->link);
	kfree(loan);
	WRITE_ONCE(nr_runs, nr_runs - 1);
}

/* A page that something still holds, such as a pipe, must not show another file. */
static bool is_held(const struct vmhost_loan *loan)
{
	struct folio *folio;

	for_each_folio_in(folio, loan)
		if (folio_ref_count(folio) != 1)
			return true;
	return false;
}

/* The task that needs memory may be the one that is mapping a page. */
static bool is_being_mapped(const struct vmhost_loan *loan)
{
	struct folio *folio;

	for_each_folio_in(folio, loan)
		if (folio_test_locked(folio))
			return true;
	return false;
}

static bool free_oldest_run(void)
{
	struct vmhost_loan *oldest = list_first_entry_or_null(&lent_runs, typeof(*oldest), link);

	if (nr_runs <= RESERVED_RUNS)
		return false;
	if (list_empty(&spare_runs) && oldest && !is_being_mapped(oldest))
		end_loan(oldest);
	if (list_empty(&spare_runs))
		return false;
	free_run(list_last_entry(&spare_runs, struct vmhost_loan, link));
	return true;
}

static bool is_available(unsigned int share_of_memory)
{
	return si_mem_available() >= totalram_pages() / share_of_memory;
}

/* The shrinker can do nothing while we have the lock, so leave memory for all others. */
static struct vmhost_loan *find_run(void)
{
	struct vmhost_loan *loan;

	while (!is_available(16) && free_oldest_run())
		;
	for (;;) {
		list_for_each_entry(loan, &spare_runs, link)
			if (!is_held(loan))
				return loan;
		loan = is_available(8) || list_empty(&lent_runs) ? add_run() : NULL;
		if (loan || list_empty(&lent_runs))
			return loan;
		end_loan(list_first_entry(&lent_runs, struct vmhost_loan, link));
	}
}

/* If this fails, the run is as it was. */
int vmhost_borrow(struct vmhost_loan *loan, struct file *file, bool to_write)
{
	struct vmhost_request request = about_run(VMHOST_LEND, loan);

	request.handle = vmhost_file(file)->handle;
	request.offset = (loff_t)loan->index << PAGE_SHIFT;
	request.flags = to_write;
	if (!vmhost_call(&request))
		loan->is_writable = to_write;
	return request.result;
}

/* Return: the loan that has the page at @index, or NULL. */
struct vmhost_loan *vmhost_find_loan(struct inode *inode, pgoff_t index)
{
	lockdep_assert_held(&vmhost_loans_lock);
	return xa_load(&vmhost_node(inode)->loans, index >> run_order);
}

/* Return: a new loan that has the page at @index, or an error. */
struct vmhost_loan *vmhost_start_loan(struct file *file, pgoff_t index)
{
	struct inode *inode = file_inode(file);
	struct vmhost_loan *loan = is_shutting_down ? NULL : find_run();
	struct folio *folio;
	int err;

	if (!loan)
		return ERR_PTR(-ENOMEM);
	loan->inode = inode;
	loan->index = round_down(index, RUN_PAGES);
	list_move_tail(&loan->link, &lent_runs);
	index = loan->index;
	for_each_folio_in(folio, loan) {
		folio->mapping = inode->i_mapping;
		folio->index = index++;
	}
	err = xa_err(xa_store(&vmhost_node(inode)->loans, loan->index >> run_order, loan,
			      GFP_KERNEL)) ?: vmhost_borrow(loan, file, false);
	if (err)
		end_loan(loan);
	return err ? ERR_PTR(err) : loan;
}

static unsigned long count_pages(struct shrinker *shrinker, struct shrink_control *control)
{
	return (READ_ONCE(nr_runs) - RESERVED_RUNS) << run_order;
}

static unsigned long free_some_pages(struct shrinker *shrinker, struct shrink_control *control)
{
	unsigned long freed = 0;

	if (!mutex_trylock(&vmhost_loans_lock))
		return SHRINK_STOP;
	while (freed < control->nr_to_scan && free_oldest_run())
		freed += RUN_PAGES;
	mutex_unlock(&vmhost_loans_lock);
	mm_account_reclaimed_pages(freed);
	return freed;
}

/* After a kexec, the next kernel would take the host's files for free memory. */
static int end_all_loans(struct notifier_block *block, unsigned long event, void *unused)
{
	guard(mutex)(&vmhost_loans_lock);
	is_shutting_down = true;
	while (!list_empty(&lent_runs))
		end_loan(list_first_entry(&lent_runs, struct vmhost_loan, link));
	return NOTIFY_OK;
}

static struct notifier_block reboot_notifier = { .notifier_call = end_all_loans };

int __init vmhost_start_loans(void)
{
	struct shrinker *shrinker;

	run_order = clamp(order_base_2(totalram_pages() / MAX_RUNS), VMHOST_MIN_RUN_ORDER,
			  MAX_PAGE_ORDER);
	while (nr_runs < RESERVED_RUNS)
		if (!add_run())
			return -ENOMEM;

	shrinker = shrinker_alloc(0, "vmhost-loans");
	if (!shrinker)
		return -ENOMEM;
	shrinker->count_objects = count_pages;
	shrinker->scan_objects = free_some_pages;
	shrinker_register(shrinker);
	return register_reboot_notifier(&reboot_notifier);
}
