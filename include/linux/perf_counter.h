/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Performance counters: the hooks that the rest of the kernel calls.
 */
#ifndef _LINUX_PERF_COUNTER_H
#define _LINUX_PERF_COUNTER_H

#include <linux/jump_label_ratelimit.h>
#include <linux/sched.h>

struct cgroup;
struct file;
struct linux_binprm;
struct pt_regs;
struct vm_area_struct;

#ifdef CONFIG_PERF_COUNTERS

/*
 * Each key is on while something needs its hooks, and for a second after, so
 * that a program that opens and closes counters does not keep patching text.
 */
extern struct static_key_false_deferred perf_counter_threads;
extern struct static_key_false_deferred perf_counter_cpu_switches;
extern struct static_key_false_deferred perf_counter_faults;
extern struct static_key_false_deferred perf_counter_faults_done;
extern struct static_key_false_deferred perf_counter_irqs;
extern struct static_key_false_deferred perf_counter_tracking;
extern struct static_key_false_deferred perf_counter_frequencies;
extern struct static_key_false_deferred perf_counter_user_work;
extern struct static_key_false_deferred perf_counter_wakeups;
extern struct static_key_false_deferred perf_counter_cgroups;
extern struct static_key_false_deferred perf_counter_cgroup_slots;

#define perf_counter_wants(hooks)	static_branch_unlikely(&perf_counter_##hooks.key)

static inline bool perf_counter_watches(struct task_struct *task)
{
	return perf_counter_wants(threads) && READ_ONCE(task->perf_counter_ctx);
}

void __perf_counter_sched_out(struct perf_counter_context *ctx, struct task_struct *next);
void __perf_counter_sched_in(struct perf_counter_context *ctx);
void __perf_counter_wake_up(struct perf_counter_context *ctx);
void __perf_counter_cpu_switch(void);
void __perf_counter_cpu_migration(void);
void __perf_counter_cgroup_out(struct task_struct *next);
void __perf_counter_cgroup_in(void);
void __perf_counter_cgroup_moved(struct task_struct *task);
int __perf_counter_fork(struct task_struct *child, u64 clone_flags);
void __perf_counter_post_fork(struct task_struct *child);
void __perf_counter_exit(struct task_struct *task);
void __perf_counter_before_exec(void);
void __perf_counter_exec(struct linux_binprm *bprm);
void __perf_counter_flush_stack(bool new_program);
void __perf_counter_resume(void);
void __perf_counter_work_done(void);
void __perf_counter_tick(void);
void __perf_counter_prctl(bool enable);
void __perf_counter_fault(struct pt_regs *regs, unsigned long address);
void __perf_counter_fault_done(struct pt_regs *regs, unsigned long address, bool major);
void __perf_counter_irq(bool enter);
void __perf_counter_track_fork(struct task_struct *child);
void __perf_counter_track_exit(void);
void __perf_counter_track_comm(struct task_struct *task, bool exec);
void __perf_counter_track_mmap(struct vm_area_struct *vma);
void __perf_counter_track_cgroup(struct cgroup *cgroup, const char *name);
void perf_counter_print_debug(void);

/* For a hypervisor that gives its guests the whole PMU */
int perf_counter_admit_guest(void);
void perf_counter_dismiss_guest(void);
void perf_counter_lend_pmu(void);
void perf_counter_reclaim_pmu(void);

static inline void perf_counter_sched_out(struct task_struct *prev,
					  struct task_struct *next)
{
	if (perf_counter_wants(cpu_switches))
		__perf_counter_cpu_switch();
	if (IS_ENABLED(CONFIG_CGROUPS) && perf_counter_wants(cgroup_slots))
		__perf_counter_cgroup_out(next);
	if (perf_counter_wants(threads) && prev->perf_counter_ctx)
		__perf_counter_sched_out(prev->perf_counter_ctx, next);
}

static inline void perf_counter_sched_in(struct task_struct *next)
{
	if (IS_ENABLED(CONFIG_CGROUPS) && perf_counter_wants(cgroups))
		__perf_counter_cgroup_in();
	if (perf_counter_wants(threads) && next->perf_counter_ctx)
		__perf_counter_sched_in(next->perf_counter_ctx);
	if (perf_counter_wants(cpu_switches) && next->perf_counter_migrated)
		__perf_counter_cpu_migration();
}

/* @task is off the CPU, and the caller's locks keep it so. */
static inline void perf_counter_wake_up(struct task_struct *task)
{
	if (perf_counter_wants(wakeups) && task->perf_counter_ctx)
		__perf_counter_wake_up(task->perf_counter_ctx);
}

static inline void perf_counter_migrate(struct task_struct *task)
{
	if (perf_counter_wants(cpu_switches))
		task->perf_counter_migrated = true;
}

static inline void perf_counter_init_task(struct task_struct *child)
{
	child->perf_counter_ctx = NULL;
	child->perf_counter_stack_for = NULL;
	child->perf_counter_stack_work.func = NULL;
}

/* Whatever this returns, _post_fork() or _cancel_fork() must follow. */
static inline int perf_counter_fork(struct task_struct *child, u64 clone_flags)
{
	return perf_counter_watches(current) ? __perf_counter_fork(child, clone_flags) : 0;
}

static inline void perf_counter_post_fork(struct task_struct *child)
{
	if (perf_counter_watches(child) || perf_counter_watches(current))
		__perf_counter_post_fork(child);
	if (perf_counter_wants(tracking))
		__perf_counter_track_fork(child);
}

static inline void perf_counter_cancel_fork(struct task_struct *child)
{
	if (perf_counter_watches(child))
		__perf_counter_exit(child);
}

static inline void perf_counter_flush_stack(bool new_program)
{
	if (unlikely(READ_ONCE(current->perf_counter_stack_for)))
		__perf_counter_flush_stack(new_program);
}

static inline void perf_counter_exit(void)
{
	perf_counter_flush_stack(false);
	if (perf_counter_wants(tracking))
		__perf_counter_track_exit();
	if (perf_counter_watches(current))
		__perf_counter_exit(current);
}

/* Called with the other threads gone, and the old memory and handlers in place. */
static inline void perf_counter_before_exec(void)
{
	if (perf_counter_watches(current))
		__perf_counter_before_exec();
	perf_counter_flush_stack(false);
}

/* Called with the new credentials in place and exec_update_lock held. */
static inline void perf_counter_exec(struct linux_binprm *bprm)
{
	if (perf_counter_watches(current))
		__perf_counter_exec(bprm);
	perf_counter_flush_stack(true);
	if (perf_counter_wants(tracking))
		__perf_counter_track_comm(current, true);
}

/* Called on the way to user mode or into a guest, with no lock held. */
static inline void perf_counter_resume(void)
{
	if (perf_counter_wants(user_work) && READ_ONCE(current->perf_counter_ctx))
		__perf_counter_resume();
}

/* Called when all of that work is done, and user code or a guest is about to run. */
static inline void perf_counter_work_done(void)
{
	if (perf_counter_wants(user_work))
		__perf_counter_work_done();
}

static inline void perf_counter_tick(void)
{
	if (perf_counter_wants(frequencies))
		__perf_counter_tick();
}

static inline void perf_counter_comm(struct task_struct *task)
{
	if (perf_counter_wants(tracking))
		__perf_counter_track_comm(task, false);
}

static inline void perf_counter_mmap(struct vm_area_struct *vma)
{
	if (perf_counter_wants(tracking))
		__perf_counter_track_mmap(vma);
}

/* Called with interrupts on, while the cgroup that @task has left is still held. */
static inline void perf_counter_cgroup_moved(struct task_struct *task)
{
	if (perf_counter_wants(cgroups))
		__perf_counter_cgroup_moved(task);
}

static inline void perf_counter_cgroup_made(struct cgroup *cgroup, const char *name)
{
	if (perf_counter_wants(tracking))
		__perf_counter_track_cgroup(cgroup, name);
}

static inline void perf_counter_prctl(bool enable)
{
	if (perf_counter_wants(threads))
		__perf_counter_prctl(enable);
}

/* Both fault hooks are called with interrupts on. */
static inline void perf_counter_fault(struct pt_regs *regs, unsigned long address)
{
	if (perf_counter_wants(faults))
		__perf_counter_fault(regs, address);
}

static inline void
perf_counter_fault_done(struct pt_regs *regs, unsigned long address, bool major)
{
	if (perf_counter_wants(faults_done))
		__perf_counter_fault_done(regs, address, major);
}

static inline void perf_counter_irq(bool enter)
{
	if (perf_counter_wants(irqs))
		__perf_counter_irq(enter);
}

#ifdef CONFIG_SECURITY
int security_perf_counter_permission(struct file *file, int mask);
#else
static inline int security_perf_counter_permission(struct file *file, int mask) { return 0; }
#endif

#else /* !CONFIG_PERF_COUNTERS */

static inline void perf_counter_sched_out(struct task_struct *prev, struct task_struct *next) { }
static inline void perf_counter_sched_in(struct task_struct *next) { }
static inline void perf_counter_wake_up(struct task_struct *task) { }
static inline void perf_counter_migrate(struct task_struct *task) { }
static inline void perf_counter_init_task(struct task_struct *child) { }
static inline int perf_counter_fork(struct task_struct *child, u64 clone_flags) { return 0; }
static inline void perf_counter_post_fork(struct task_struct *child) { }
static inline void perf_counter_cancel_fork(struct task_struct *child) { }
static inline void perf_counter_exit(void) { }
static inline void perf_counter_before_exec(void) { }
static inline void perf_counter_exec(struct linux_binprm *bprm) { }
static inline void perf_counter_resume(void) { }
static inline void perf_counter_work_done(void) { }
static inline void perf_counter_tick(void) { }
static inline void perf_counter_comm(struct task_struct *task) { }
static inline void perf_counter_mmap(struct vm_area_struct *vma) { }
static inline void perf_counter_cgroup_moved(struct task_struct *task) { }
static inline void perf_counter_cgroup_made(struct cgroup *cgroup, const char *name) { }
static inline void perf_counter_prctl(bool enable) { }
static inline void perf_counter_fault(struct pt_regs *regs, unsigned long address) { }
static inline void
perf_counter_fault_done(struct pt_regs *regs, unsigned long address, bool major) { }
static inline void perf_counter_irq(bool enter) { }
static inline void perf_counter_print_debug(void) { }
static inline int perf_counter_admit_guest(void) { return 0; }
static inline void perf_counter_dismiss_guest(void) { }
static inline void perf_counter_lend_pmu(void) { }
static inline void perf_counter_reclaim_pmu(void) { }

#endif /* CONFIG_PERF_COUNTERS */

#endif /* _LINUX_PERF_COUNTER_H */
