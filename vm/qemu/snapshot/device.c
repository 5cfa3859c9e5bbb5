// SPDX-License-Identifier: GPL-2.0
/*
 * "-device snapshot,save=FD" writes the machine to a file as its guest gets on, and
 * "load=FD" starts from such a file. The guest sees no such device.
 */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/main-loop.h"
#include "qemu/module.h"
#include "hw/core/cpu.h"
#include "hw/qdev-properties.h"
#include "io/channel-file.h"
#include "migration/global_state.h"
#include "migration/qemu-file.h"
#include "migration/savevm.h"
#include "system/cpu-timers.h"
#include "system/runstate.h"
#include "system/system.h"
#include "snapshot.h"

struct snapshot {
	DeviceState parent;
	int32_t load, save;	/* descriptors */
};

static int save_fd = -1;
static QEMUFile *half_saved;

static void save_machine(CPUState *cpu)
{
	g_autoptr(QIOChannelFile) channel = qio_channel_file_new_fd(save_fd);

	half_saved = qemu_file_new_output(QIO_CHANNEL(channel));
	global_state_store_running();
	if (!snapshot_save_memory(save_fd))
		qemu_file_set_error(half_saved, -EIO);
	qemu_file_set_error(half_saved, qemu_save_device_state(half_saved));
	snapshot_start_code(cpu);
}

/* A failure leaves the file empty. */
static void finish_saving(void)
{
	snapshot_save_code(half_saved);
	if (qemu_fflush(half_saved) && ftruncate(save_fd, 0))
		error_setg_errno(&error_fatal, errno, "cannot discard half a snapshot");
	qemu_fclose(half_saved);
	half_saved = NULL;
	qatomic_set(&save_fd, -1);
}

/*
 * No CPU runs meanwhile, but the machine is not stopped: until it was, a repeatable
 * clock would take the CPUs for idle, and move on.
 */
static void save(CPUState *cpu, run_on_cpu_data stage)
{
	BQL_LOCK_GUARD();
	cpu_disable_ticks();
	if (stage.host_int == SNAPSHOT_BOOTED && save_fd >= 0 && !half_saved)
		save_machine(cpu);
	else if (stage.host_int == SNAPSHOT_DONE && half_saved)
		finish_saving();
	cpu_enable_ticks();
}

void snapshot_reach(enum snapshot_stage stage)
{
	if (qatomic_read(&save_fd) >= 0)
		async_safe_run_on_cpu(current_cpu, save, RUN_ON_CPU_HOST_INT(stage));
}

static void load(void *fd)
{
	g_autoptr(QIOChannelFile) channel = qio_channel_file_new_fd(GPOINTER_TO_INT(fd));
	QEMUFile *file = qemu_file_new_input(QIO_CHANNEL(channel));

	if (!snapshot_load_memory(channel->fd) || qemu_get_be32(file) != QEMU_VM_FILE_MAGIC ||
	    qemu_get_be32(file) != QEMU_VM_FILE_VERSION || qemu_load_device_state(file))
		error_setg(&error_fatal, "cannot resume from the snapshot; try --no-snapshot");
	snapshot_load_code(file);
	if (qemu_fclose(file))
		error_setg(&error_fatal, "cannot read the snapshot");
	vm_start();
}

static void realize(DeviceState *device, Error **errp)
{
	struct snapshot *files = (struct snapshot *)device;

	save_fd = files->save;
	if (files->load < 0)
		return;
	/* From the main loop, which starts once the machine has been built and reset. */
	autostart = false;
	aio_bh_schedule_oneshot(iohandler_get_aio_context(), load, GINT_TO_POINTER(files->load));
}

static const Property properties[] = {
	DEFINE_PROP_INT32("load", struct snapshot, load, -1),
	DEFINE_PROP_INT32("save", struct snapshot, save, -1),
};

static void init_class(ObjectClass *class, void *data)
{
	DEVICE_CLASS(class)->realize = realize;
	device_class_set_props(DEVICE_CLASS(class), properties);
}

static const TypeInfo types[] = {
	{
		.name = "snapshot",
		.parent = TYPE_DEVICE,
		.instance_size = sizeof(struct snapshot),
		.class_init = init_class,
	},
};

DEFINE_TYPES(types)
