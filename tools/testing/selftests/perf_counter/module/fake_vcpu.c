// SPDX-License-Identifier: GPL-2.0
/*
 * Does to the PMU what KVM does, on a CPU that cannot host a guest.
 *
 * An NMI would end a real guest's run. Here it leaves the host's global control in
 * place for the rest of the loop, which to the counters is the same.
 */
#include <linux/debugfs.h>
#include <linux/kvm_host.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/slab.h>

#include "fake_vcpu.h"

/* One thread uses it at a time. */
struct vcpu {
	struct perf_event *events[VCPU_MAX_COUNTERS];
	unsigned int nr_events;
	struct vcpu_reading reading;
	struct kvm_pmu pmu;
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

static void run(struct vcpu *vcpu, unsigned long turns_before, unsigned long turns)
{
	struct perf_guest_switch_msr *msrs;
	int nr = 0;

	guard(irq)();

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

static long vcpu_ioctl(struct file *file, unsigned int request, unsigned long arg)
{
	switch (request) {
	case VCPU_ADD_COUNTER:
		return add_counter(file->private_data, arg);
	case VCPU_RUN:
	case VCPU_RUN_LATE:
		run(file->private_data, request == VCPU_RUN_LATE ? arg : 0, arg);
		return 0;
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

	file->private_data = vcpu;
	return vcpu ? 0 : -ENOMEM;
}

static int vcpu_release(struct inode *inode, struct file *file)
{
	struct vcpu *vcpu = file->private_data;

	while (vcpu->nr_events)
		perf_event_release_kernel(vcpu->events[--vcpu->nr_events]);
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
	dentry = debugfs_create_file_unsafe(VCPU_FILE, 0600, NULL, NULL, &vcpu_operations);
	return PTR_ERR_OR_ZERO(dentry);
}
module_init(fake_vcpu_init);

static void __exit fake_vcpu_exit(void)
{
	debugfs_remove(dentry);
}
module_exit(fake_vcpu_exit);

MODULE_DESCRIPTION("KVM's use of the PMU, for perf_counter's selftests");
MODULE_LICENSE("GPL");
