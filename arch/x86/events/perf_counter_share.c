// SPDX-License-Identifier: GPL-2.0
/*
 * perf_events' side of sharing the PMU: all that needs to look into its state.
 * <asm/perf_counter_share.h> says how the two get along.
 */
#include <linux/cred.h>
#include <linux/perf_event.h>
#include <linux/sched/clock.h>

#include "perf_event.h"

DEFINE_PER_CPU(struct x86_share, x86_share);
DEFINE_STATIC_KEY_FALSE(x86_share_key);

/* Constraints less the counters that perf_counter keeps: too large for a stack. */
struct narrowed {
	struct event_constraint constraints[X86_PMC_IDX_MAX];
	struct event_constraint *list[X86_PMC_IDX_MAX];
};

static DEFINE_PER_CPU(struct narrowed, narrowed);

/* As the setting allow_tsx_force_abort */
static bool tsx_counter_allowed = true;

void x86_share_set_sharing(bool on)
{
	if (on)
		static_branch_enable(&x86_share_key);
	else
		static_branch_disable(&x86_share_key);
}

void x86_share_note_opener(struct perf_event *event)
{
	const struct cred *cred = current_cred();

	if (event->parent)
		event->hw.flags |= event->parent->hw.flags & PERF_X86_EVENT_PERFMON;
	else if (cred->user_ns == &init_user_ns && (cap_raised(cred->cap_effective, CAP_PERFMON) ||
						    cap_raised(cred->cap_effective, CAP_SYS_ADMIN)))
		event->hw.flags |= PERF_X86_EVENT_PERFMON;
}

static enum perf_counter_rank rank_of(struct perf_event *event)
{
	/* The watchdog and KVM take their own overflows. */
	bool in_kernel = !is_default_overflow_handler(event);
	bool pinned = event->group_leader->attr.pinned;

	if (in_kernel && pinned && event->cpu >= 0)
		return PERF_COUNTER_RANK_WATCHDOG;
	return perf_counter_rank(in_kernel || (event->hw.flags & PERF_X86_EVENT_PERFMON), pinned);
}

/* The counters that @event occupies if it is given number @idx */
static u64 counters_of(struct perf_event *event, int idx)
{
	return (is_counter_pair(&event->hw) ? 3ULL : 1ULL) << idx;
}

static u64 kept_from(struct perf_event *event, bool by_right)
{
	u64 kept;

	/* KVM turns off a guest's PEBS counter unless it has the number that the guest chose. */
	by_right |= event->attr.exclude_host && event->attr.precise_ip;

	kept = x86_slots_to_bits(perf_counter_kept_slots(rank_of(event), by_right));
	return is_counter_pair(&event->hw) ? kept | kept >> 1 : kept;
}

static int assign_around(struct cpu_hw_events *cpuc, int n, int *assign, bool by_right)
{
	struct narrowed *scratch = this_cpu_ptr(&narrowed);
	int i, least = X86_PMC_IDX_MAX, most = 0;

	for (i = 0; i < n; i++) {
		struct event_constraint *c = &scratch->constraints[i];

		*c = *cpuc->event_constraint[i];
		c->idxmsk64 &= ~kept_from(cpuc->event_list[i], by_right);
		c->weight = hweight64(c->idxmsk64);
		least = min(least, c->weight);
		most = max(most, c->weight);
		scratch->list[i] = c;
	}
	return perf_assign_events(scratch->list, n, least, most,
				  x86_pmu_max_num_counters(cpuc->pmu), assign);
}

/*
 * perf_events has found counters for @n events, as if it were alone. Move them off
 * all that perf_counter is using; or failing that, off those that it has a right to.
 * Returns the number of events that are left without one.
 */
int x86_share_avoid_counters(struct cpu_hw_events *cpuc, int n, int *assign)
{
	int i;

	for (i = 0; i < n; i++)
		if (kept_from(cpuc->event_list[i], false) & BIT_ULL(assign[i]))
			return assign_around(cpuc, n, assign, false) ?
			       assign_around(cpuc, n, assign, true) : 0;
	return 0;
}

/* Fill in @perf, and return the same counters as bits of the global control. */
static u64 describe(struct perf_counter_perf_state *perf)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	u64 all = 0;
	int i;

	*perf = (struct perf_counter_perf_state){ .present = cpuc->n_events };
	for (i = 0; i < cpuc->n_events; i++) {
		u64 bits = counters_of(cpuc->event_list[i], cpuc->assign[i]);

		perf->slots[rank_of(cpuc->event_list[i])] |= x86_bits_to_slots(bits);
		all |= bits;
	}
	/* A counter that nobody may use is as one that no rank can take. */
	if (!READ_ONCE(tsx_counter_allowed))
		perf->slots[0] |= X86_GENERAL_SLOTS(BIT(X86_TSX_COUNTER));
	for (i = 1; i < PERF_COUNTER_NR_RANKS; i++)
		perf->slots[i] |= perf->slots[i - 1];

	/* The top-down metrics are shares of what fixed counter 3 counts. */
	if (all & INTEL_PMC_MSK_FIXED_SLOTS)
		all |= BIT_ULL(GLOBAL_CTRL_EN_PERF_METRICS);
	return all;
}

/* From here on, the overflows of the counters in @bits go to perf_events. */
static void set_perf_bits(u64 bits)
{
	__this_cpu_write(x86_share.perf_bits, bits);
	__this_cpu_write(x86_share.perf_wants_all,
			 __this_cpu_read(cpu_hw_events.lbr_users) ||
			 (bits & BIT_ULL(INTEL_PMC_IDX_FIXED_BTS)));
}

/* perf_counter is joining, and has no counter yet. */
void x86_share_describe_perf(struct perf_counter_perf_state *perf)
{
	set_perf_bits(describe(perf));
}

static void abort_transactions(bool on)
{
	u64 value = on ? MSR_TFA_RTM_FORCE_ABORT : 0;

	if (__this_cpu_read(cpu_hw_events.tfa_shadow) != value) {
		__this_cpu_write(cpu_hw_events.tfa_shadow, value);
		wrmsrl(MSR_TSX_FORCE_ABORT, value);
	}
}

static bool perf_has_tsx_counter(void)
{
	return __this_cpu_read(x86_share.perf_bits) & BIT(X86_TSX_COUNTER);
}

/* Transactions abort for as long as either side has that counter. */
void x86_share_hold_tsx_counter(bool hold)
{
	__this_cpu_write(x86_share.holds_tsx_counter, hold);
	abort_transactions(hold || perf_has_tsx_counter());
}

/* perf_counter has zeroed the reload registers of counter @idx. */
void x86_share_forget_reload(unsigned int idx)
{
	intel_pmu_forget_reload(this_cpu_ptr(&cpu_hw_events), idx);
}

/* perf_events has settled on its counters, and is about to program them. */
void x86_share_take_counters(void)
{
	struct perf_counter_perf_state perf;
	u64 bits = describe(&perf);

	/* A counter that changes hands runs, and may overflow, until it has been given up. */
	perf_counter_perf_changed(&perf);
	set_perf_bits(bits);

	/* perf_counter may have let that counter go since perf_events chose it. */
	if ((x86_pmu.flags & PMU_FL_TFA) && perf_has_tsx_counter())
		abort_transactions(true);
}

/* Called on each CPU when the administrator changes that setting. */
void x86_share_allow_tsx_counter(bool allow)
{
	WRITE_ONCE(tsx_counter_allowed, allow);
	if (x86_pmu_is_shared())
		x86_share_take_counters();
}

void x86_share_displace_perf(void)
{
	perf_pmu_resched(__this_cpu_read(cpu_hw_events.pmu));
}

bool x86_share_has_perf(void)
{
	return x86_pmu.handle_irq;
}

/* perf_events sets the bit of every counter, and relies on its event selects. */
void x86_share_enable_all(u32 msr, u64 value)
{
	struct x86_share *share = this_cpu_ptr(&x86_share);

	share->perf_running = value & share->perf_bits;
	x86_share_write_global(share, msr);
}

/* KVM loads the global control with these as it enters and leaves a guest. */
void x86_share_guest_switch(struct perf_guest_switch_msr *global_control)
{
	const struct x86_share *share = this_cpu_ptr(&x86_share);

	global_control->host = (global_control->host & share->perf_bits) | share->running;
	global_control->guest = (global_control->guest & share->perf_bits) |
				(share->started & share->in_guest);
}

/* KVM tells perf_events of this on each CPU. */
bool x86_share_svm_is_on(void)
{
	return !(__this_cpu_read(cpu_hw_events.perf_ctr_virt_mask) & AMD64_EVENTSEL_HOSTONLY);
}

void x86_share_svm_changed(void)
{
	guard(irqsave)();
	if (x86_pmu_is_shared())
		perf_counter_reprogram();
}

/* An NMI that throttles one of perf_events' fixed counters changes its part. */
void x86_share_write_fixed(u64 control)
{
	u64 perf;

	__this_cpu_write(x86_share.fixed_control, control);
	do {
		perf = this_cpu_read(cpu_hw_events.active_fixed_ctrl_val);
		wrmsrl(MSR_ARCH_PERFMON_FIXED_CTR_CTRL, perf | control);
	} while (perf != this_cpu_read(cpu_hw_events.active_fixed_ctrl_val));
}

int x86_share_call_perf(struct pt_regs *regs)
{
	u64 start = sched_clock();
	int handled = x86_pmu.handle_irq(regs);

	perf_sample_event_took(sched_clock() - start);
	return handled;
}

/*
 * @mm is about to be able to use rdpmc. Each side clears what it has left for
 * others to see, but perf_events must spare what has since passed to perf_counter.
 */
void x86_share_scrub(struct mm_struct *mm)
{
	u64 ours = x86_slots_to_bits(perf_counter_scrub(mm->context.ctx_id));
	unsigned long *dirty = this_cpu_ptr(&cpu_hw_events)->dirty;
	DECLARE_BITMAP(spared, X86_PMC_IDX_MAX);

	bitmap_from_u64(spared, ours);
	bitmap_andnot(dirty, dirty, spared, X86_PMC_IDX_MAX);
}
