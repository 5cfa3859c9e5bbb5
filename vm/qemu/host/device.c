// SPDX-License-Identifier: GPL-2.0
/* The device, its ports and its properties. It has no state for a snapshot to keep. */
#include "qemu/osdep.h"
#include "qemu/module.h"
#include "cpu.h"
#include "hw/isa/isa.h"
#include "hw/qdev-properties.h"
#include "system/hw_accel.h"
#include "host.h"

struct host_device {
	ISADevice parent;
	MemoryRegion ports;
	struct host_settings settings;
};

static uint64_t read_port(void *opaque, hwaddr offset, unsigned int size)
{
	return VMHOST_REQUEST_PORT + offset == VMHOST_NEWS_PORT ? host_take_news() : VMHOST_VERSION;
}

static void write_port(void *opaque, hwaddr offset, uint64_t value, unsigned int size)
{
	CPUX86State *env = cpu_env(current_cpu);

	cpu_synchronize_state(current_cpu);
	/* Programs may use ports, but not this one. */
	if (offset || env->hflags & HF_CPL_MASK)
		return;
	host_serve(current_cpu,
		   env->hflags & HF_CS64_MASK ? env->regs[R_ECX] : (uint32_t)env->regs[R_ECX]);
}

static const MemoryRegionOps port_ops = {
	.read = read_port,
	.write = write_port,
	.valid = { .min_access_size = 4, .max_access_size = 4 },
	.endianness = DEVICE_LITTLE_ENDIAN,
};

static void realize(DeviceState *device, Error **errp)
{
	struct host_device *host = (struct host_device *)device;

	if (!host_start_attributes(&host->settings, errp))
		return;
	host_start_streams(&host->settings, isa_get_irq(&host->parent, VMHOST_IRQ));
	memory_region_init_io(&host->ports, OBJECT(device), &port_ops, NULL, "host", 8);
	isa_register_ioport(&host->parent, &host->ports, VMHOST_REQUEST_PORT);
}

static const Property properties[] = {
	DEFINE_PROP_INT32("input", struct host_device, settings.streams[VMHOST_INPUT], -1),
	DEFINE_PROP_INT32("output", struct host_device, settings.streams[VMHOST_OUTPUT], -1),
	DEFINE_PROP_INT32("error", struct host_device, settings.streams[VMHOST_ERROR], -1),
	DEFINE_PROP_INT32("link", struct host_device, settings.streams[VMHOST_LINK_STREAM], -1),
	DEFINE_PROP_INT32("job", struct host_device, settings.streams[VMHOST_JOB], -1),
	DEFINE_PROP_STRING("writable", struct host_device, settings.writable),
	DEFINE_PROP_UINT32("uid", struct host_device, settings.uid, 0),
	DEFINE_PROP_UINT32("gid", struct host_device, settings.gid, 0),
};

static void init_class(ObjectClass *class, void *data)
{
	DEVICE_CLASS(class)->realize = realize;
	device_class_set_props(DEVICE_CLASS(class), properties);
}

static const TypeInfo types[] = {
	{
		.name = "host",
		.parent = TYPE_ISA_DEVICE,
		.instance_size = sizeof(struct host_device),
		.class_init = init_class,
	},
};

DEFINE_TYPES(types)
