// SPDX-License-Identifier: GPL-2.0
/*
 * Does to the PMU what KVM does. If the CPU has SVM, the guest is a real one, which
 * shares the host's memory. Otherwise it is a loop in the host.
 *
 * An NMI would end a real guest's run. In that loop it leaves the host's global control
 * in place for the rest of the run.
 */
#include <linux/debugfs.h>
#include <linux/kvm_host.h>
#include <linux/module.h>
#include <linux/perf_counter.h>
#include <linux/perf_event.h>
#include <linux/slab.h>

#include <asm/apic.h>
#include <asm/desc.h>
#include <asm/svm.h>

#include "fake_vcpu.h"

/* One thread uses it at a time. */
struct vcpu {
	struct perf_event *events[VCPU_MAX_COUNTERS];
	unsigned int nr_events;
	struct vcpu_reading reading;
	struct kvm_pmu pmu;
	bool mediated;
};

static struct dentry *dentry;

static void overflowed(struct perf_event *event, struct perf_sample_data *data,
		       struct pt_regs *regs)
{
	struct vcpu *vcpu = event->overflow_handler_context;

	vcpu->reading.overflows++;
}

static int add_counter(struct vcpu *vcpu, unsigned long period)
{
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.config		= PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
		.sample_period	= period,
		.pinned		= 1,
		.exclude_host	= 1,
	};
	struct perf_event *event;

	if (vcpu->nr_events == VCPU_MAX_COUNTERS)
		return -ENOSPC;
	event = perf_event_create_kernel_counter(&attr, -1, current, overflowed, vcpu);
	if (IS_ERR(event))
		return PTR_ERR(event);
	vcpu->events[vcpu->nr_events++] = event;
	return 0;
}

static void spin(unsigned long turns)
{
	if (turns)
		asm volatile("1: dec %0; jnz 1b" : "+r" (turns));
}

/* As with KVM, an MSR that is the same on both sides is left alone. */
static void load_msrs(const struct perf_guest_switch_msr *msrs, int nr, bool guest)
{
	for (int i = 0; i < nr; i++)
		if (msrs[i].guest != msrs[i].host)
			wrmsrl(msrs[i].msr, guest ? msrs[i].guest : msrs[i].host);
}

/* One vCPU is open at a time, and stays on one CPU. */
static struct vmcb *vmcb;
static void *host_state;

static void set_svm(void *on)
{
	u64 efer;

	rdmsrl(MSR_EFER, efer);
	wrmsrl(MSR_EFER, on ? efer | EFER_SVME : efer & ~EFER_SVME);
	wrmsrl(MSR_VM_HSAVE_PA, on ? virt_to_phys(host_state) : 0);
	if (on)
		amd_pmu_enable_virt();
	else
		amd_pmu_disable_virt();
}

static void intercept(unsigned int bit)
{
	vmcb->control.intercepts[bit / 32] |= BIT(bit % 32);
}

/* The guest starts as the host is, with interrupts off. */
static void describe_guest(void)
{
	const u16 present = SVM_SELECTOR_P_MASK | SVM_SELECTOR_S_MASK | SVM_SELECTOR_G_MASK;
	struct vmcb_save_area *guest = &vmcb->save;

	memset(vmcb, 0, sizeof(*vmcb));
	intercept(INTERCEPT_VMRUN);
	intercept(INTERCEPT_VMMCALL);
	intercept(INTERCEPT_NMI);
	vmcb->control.asid = 1;

	guest->cs = (struct vmcb_seg){ __KERNEL_CS, present | SVM_SELECTOR_L_MASK |
				       SVM_SELECTOR_CODE_MASK | SVM_SELECTOR_READ_MASK, U32_MAX };
	guest->ss = (struct vmcb_seg){ __KERNEL_DS, present | SVM_SELECTOR_WRITE_MASK, U32_MAX };
	guest->cr0 = read_cr0();
	guest->cr3 = __read_cr3();
	guest->cr4 = __read_cr4();
	guest->rflags = X86_EFLAGS_FIXED;
	rdmsrl(MSR_EFER, guest->efer);
}

/* VMRUN passes RCX to and fro. An NMI ends a run, and is taken at the STGI. */
static void run_under_svm(unsigned long turns)
{
	describe_guest();
	/* The host skips the code of the guest, in a way that objtool can follow. */
	asm ("	lea 1f(%%rip), %0; test %0, %0; jnz 2f\n"
	     "1: dec %%rcx; jnz 1b; vmmcall\n"
	     "2:" : "=r" (vmcb->save.rip));
	do {
		asm volatile("clgi; vmrun %%rax; stgi"
			     : "+c" (turns) : "a" (virt_to_phys(vmcb)) : "memory");
	} while (vmcb->control.exit_code == SVM_EXIT_NMI);
	WARN_ON_ONCE(vmcb->control.exit_code != SVM_EXIT_VMMCALL);
}

/* The guest fills a register, and KVM clears it afterwards. */
static void use_register(struct vcpu *vcpu, u32 msr, u64 value)
{
	u64 found;

	rdmsrl(msr, found);
	vcpu->reading.leftovers += !!found;
	wrmsrl(msr, value);
	wrmsrl(msr, 0);
}

/* Linux 6.12 has no mediated PMU, so perf_events stays where it is. It must have no event. */
static void run_mediated(struct vcpu *vcpu, unsigned long turns)
{
	bool amd = boot_cpu_data.x86_vendor == X86_VENDOR_AMD;

	perf_counter_lend_pmu();
	apic->write(APIC_LVTPC, APIC_DM_NMI | APIC_LVT_MASKED);
	for (int i = 0; i < 2; i++) {
		u32 select = amd ? MSR_F15H_PERF_CTL + 2 * i : MSR_ARCH_PERFMON_EVENTSEL0 + i;
		u64 value;

		/* Without a global control, a stopped counter keeps its event. */
		rdmsrl(select, value);
		wrmsrl(select, value & ARCH_PERFMON_EVENTSEL_ENABLE);
		use_register(vcpu, select, 0);
		use_register(vcpu, amd ? select + 1 : MSR_ARCH_PERFMON_PERFCTR0 + i, 12345);
	}
	if (!amd)
		use_register(vcpu, MSR_CORE_PERF_FIXED_CTR0, 12345);
	spin(turns);
	apic->write(APIC_LVTPC, APIC_DM_NMI);
	perf_counter_reclaim_pmu();
}

static void run(struct vcpu *vcpu, unsigned long turns_before, unsigned long turns)
{
	struct perf_guest_switch_msr *msrs;
	int nr = 0;

	guard(irq)();

	if (vcpu->mediated) {
		run_mediated(vcpu, turns);
		return;
	}
	if (boot_cpu_has(X86_FEATURE_SVM)) {
		run_under_svm(turns);
		return;
	}

	/* SVM switches no MSR. But turning it on or off has perf_events load all of its own. */
	if (boot_cpu_data.x86_vendor == X86_VENDOR_AMD) {
		amd_pmu_enable_virt();
		spin(turns);
		amd_pmu_disable_virt();
		return;
	}

	msrs = perf_guest_get_msrs(&nr, &vcpu->pmu);
	spin(turns_before);
	load_msrs(msrs, nr, true);
	spin(turns);
	load_msrs(msrs, nr, false);
}

static int mediate(struct vcpu *vcpu)
{
	int err = vcpu->mediated ? -EINVAL : perf_counter_admit_guest();

	vcpu->mediated |= !err;
	return err;
}

static long vcpu_ioctl(struct file *file, unsigned int request, unsigned long arg)
{
	switch (request) {
	case VCPU_ADD_COUNTER:
		return add_counter(file->private_data, arg);
	case VCPU_RUN:
	case VCPU_RUN_LATE:
		run(file->private_data, request == VCPU_RUN_LATE ? arg : 0, arg);
		return 0;
	case VCPU_MEDIATE:
		return mediate(file->private_data);
	default:
		return -ENOTTY;
	}
}

static ssize_t vcpu_read(struct file *file, char __user *buffer, size_t size, loff_t *offset)
{
	struct vcpu *vcpu = file->private_data;
	struct vcpu_reading *reading = &vcpu->reading;

	for (int i = 0; i < vcpu->nr_events; i++)
		reading->counters[i].count = perf_event_read_value(vcpu->events[i],
								   &reading->counters[i].enabled,
								   &reading->counters[i].running);
	return simple_read_from_buffer(buffer, size, offset, reading, sizeof(*reading));
}

static int vcpu_open(struct inode *inode, struct file *file)
{
	struct vcpu *vcpu = kzalloc(sizeof(*vcpu), GFP_KERNEL);

	if (!vcpu)
		return -ENOMEM;
	file->private_data = vcpu;
	if (boot_cpu_has(X86_FEATURE_SVM))
		on_each_cpu(set_svm, vcpu, true);
	return 0;
}

static int vcpu_release(struct inode *inode, struct file *file)
{
	struct vcpu *vcpu = file->private_data;

	while (vcpu->nr_events)
		perf_event_release_kernel(vcpu->events[--vcpu->nr_events]);
	if (vcpu->mediated)
		perf_counter_dismiss_guest();
	if (boot_cpu_has(X86_FEATURE_SVM))
		on_each_cpu(set_svm, NULL, true);
	kfree(vcpu);
	return 0;
}

static const struct file_operations vcpu_operations = {
	.owner		= THIS_MODULE,
	.open		= vcpu_open,
	.release	= vcpu_release,
	.read		= vcpu_read,
	.unlocked_ioctl	= vcpu_ioctl,
	.compat_ioctl	= vcpu_ioctl,
};

/* The safe kind of file would not pass on a 32-bit program's ioctl. */
static int __init fake_vcpu_init(void)
{
	vmcb = (void *)__get_free_pages(GFP_KERNEL | __GFP_ZERO, 1);
	if (!vmcb)
		return -ENOMEM;
	host_state = (void *)vmcb + PAGE_SIZE;

	dentry = debugfs_create_file_unsafe(VCPU_FILE, 0600, NULL, NULL, &vcpu_operations);
	return PTR_ERR_OR_ZERO(dentry);
}
module_init(fake_vcpu_init);

static void __exit fake_vcpu_exit(void)
{
	debugfs_remove(dentry);
	free_pages((unsigned long)vmcb, 1);
}
module_exit(fake_vcpu_exit);

MODULE_DESCRIPTION("KVM's use of the PMU, for perf_counter's selftests");
MODULE_LICENSE("GPL");
