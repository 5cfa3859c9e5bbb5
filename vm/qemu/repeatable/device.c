// SPDX-License-Identifier: GPL-2.0
/* "-device repeatable", and its properties. The guest sees no such device. */
#include "qemu/osdep.h"
#include "qemu/module.h"
#include "hw/qdev-properties.h"
#include "repeatable.h"

struct repeatable {
	DeviceState parent;
	int32_t opened;		/* a descriptor */
	uint32_t seed;
	int64_t date;
	char *hidden;
};

static const Property properties[] = {
	DEFINE_PROP_INT32("opened", struct repeatable, opened, -1),
	DEFINE_PROP_UINT32("seed", struct repeatable, seed, 0),
	DEFINE_PROP_INT64("date", struct repeatable, date, 0),
	DEFINE_PROP_STRING("hidden", struct repeatable, hidden),
};

static void realize(DeviceState *device, Error **errp)
{
	struct repeatable *settings = (struct repeatable *)device;

	repeatable_clock = true;
	repeatable_start_random(settings->seed);
	repeatable_start_files(settings->date, settings->hidden ?: "", settings->opened);
}

static void init_class(ObjectClass *class, void *data)
{
	DEVICE_CLASS(class)->realize = realize;
	device_class_set_props(DEVICE_CLASS(class), properties);
}

static const TypeInfo types[] = {
	{
		.name = "repeatable",
		.parent = TYPE_DEVICE,
		.instance_size = sizeof(struct repeatable),
		.class_init = init_class,
	},
};

DEFINE_TYPES(types)
