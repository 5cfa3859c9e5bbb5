// SPDX-License-Identifier: GPL-2.0
/* The CPU types that have a PMU: -cpu pmu-NAME[,PROPERTY=VALUE]... */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "hw/boards.h"
#include "hw/qdev-properties.h"
#include "migration/vmstate.h"
#include "system/reset.h"
#include "model.h"

struct cpu_type {
	const char *name;
	const struct pmu_model *model;
	const char *identity;	/* properties that differ from qemu64's */
	const char *features;
};

struct pmu_cpu {
	X86CPU cpu;
	struct X86PMU pmu;
};

struct pmu_cpu_class {
	X86CPUClass parent;
	DeviceRealize parent_realize;
	const struct cpu_type *type;
};

#define INTEL(model, level) \
	"vendor=GenuineIntel,family=6,model=" #model ",level=" #level ",xlevel=0x80000008"
#define AMD(family, model, xlevel) \
	"family=" #family ",model=" #model ",xlevel=" #xlevel

/* Counts depend on these, since libraries pick routines by them. */
#define X86_64_V2 \
	"svm=off,arat=on,ssse3=on,sse4.1=on,sse4.2=on,popcnt=on,rdtscp=on"
#define X86_64_V3 \
	X86_64_V2 ",avx=on,avx2=on,bmi1=on,bmi2=on,f16c=on,fma=on,abm=on,movbe=on," \
	"xsave=on,xsaveopt=on,aes=on,pclmulqdq=on,erms=on"
#define ATHLON \
	"svm=off,arat=on,lm=off,nx=off,lahf-lm=off,cx16=off,sse2=off,pni=off," \
	"clflush=off,mmxext=on"

static const struct cpu_type cpu_types[] = {
	{ "none",	  &pmu_none,	     INTEL(0x5e, 0x0d), X86_64_V2 },	/* Skylake */
	{ "intel-v1",	  &pmu_intel_v1,     INTEL(0x0e, 0x0d), X86_64_V2 },	/* Yonah */
	{ "intel-v2",	  &pmu_intel_v2,     INTEL(0x17, 0x0d), X86_64_V2 },	/* Penryn */
	{ "intel-v4",	  &pmu_intel_v4,     INTEL(0x5e, 0x0d), X86_64_V2 },
	{ "intel-fake",	  &pmu_intel_fake,   INTEL(0x5e, 0x0d), X86_64_V2 },
	{ "intel-tsx",	  &pmu_intel_tsx,    INTEL(0x5e, 0x0d), X86_64_V2 },
	{ "intel-v5",	  &pmu_intel_v5,     INTEL(0x8f, 0x20), X86_64_V3 },
	{ "intel-hybrid", &pmu_intel_hybrid, INTEL(0x97, 0x20), X86_64_V3 },
	{ "intel-v6",	  &pmu_intel_v6,     INTEL(0xbd, 0x23), X86_64_V3 },
	{ "amd-k7-32",	  &pmu_amd_k7,	     AMD(0x06, 0x06, 0x80000008), ATHLON },
	{ "amd-k7",	  &pmu_amd_k7,	     AMD(0x0f, 0x43, 0x80000008), X86_64_V2 },
	{ "amd-15h",	  &pmu_amd_15h,	     AMD(0x15, 0x02, 0x80000008), X86_64_V2 },
	{ "amd-core",	  &pmu_amd_zen,	     AMD(0x17, 0x31, 0x80000008), X86_64_V2 },
	{ "amd-v2",	  &pmu_amd_v2,	     AMD(0x19, 0x11, 0x80000022), X86_64_V2 },
	{ "amd-zen5",	  &pmu_amd_zen5,     AMD(0x1a, 0x02, 0x80000022), X86_64_V3 },
};

static const Property properties[] = {
	DEFINE_PROP_UINT32("pmu-skid", struct pmu_cpu, pmu.skid, 0),
	DEFINE_PROP_BOOL("pmu-simulate", struct pmu_cpu, pmu.sim.enabled, false),
	DEFINE_PROP_BOOL("pmu-clock", struct pmu_cpu, pmu.sim.drives_clock, false),
	DEFINE_PROP_STRING("pmu-totals", struct pmu_cpu, pmu.sim.totals_path),
};

static void set_properties(Object *obj, const char *list)
{
	char **settings = g_strsplit_set(list, ",=", -1);

	for (char **name = settings; *name; name += 2)
		object_property_parse(obj, name[0], name[1], &error_abort);
	g_strfreev(settings);
}

static void pmu_cpu_init(Object *obj)
{
	const struct cpu_type *type = ((struct pmu_cpu_class *)obj->class)->type;
	struct pmu_cpu *self = (struct pmu_cpu *)obj;
	char *brand = g_strdup_printf("QEMU CPU with emulated PMU %s", type->name);

	set_properties(obj, type->identity);
	set_properties(obj, type->features);
	object_property_set_str(obj, "model-id", brand, &error_abort);
	g_free(brand);

	self->pmu.model = type->model;
	self->pmu.cpu = &self->cpu;
	self->cpu.env.pmu = &self->pmu;
}

static void reset(void *pmu)
{
	pmu_reset(pmu);
}

static void pmu_cpu_realize(DeviceState *dev, Error **errp)
{
	struct pmu_cpu_class *class = (struct pmu_cpu_class *)OBJECT(dev)->class;
	struct X86PMU *pmu = &((struct pmu_cpu *)dev)->pmu;

	if (pmu->sim.enabled && (!pmu->model->general || pmu->model->fake)) {
		error_setg(errp, "pmu-simulate needs a model that counts");
		return;
	}
	if (!sim_set_up(&pmu->sim, errp))
		return;

	/* A hybrid type names its performance core, which the first half keep. */
	if (pmu->model->other_core && 2 * CPU(dev)->cpu_index >= current_machine->smp.max_cpus)
		pmu->model = pmu->model->other_core;

	pmu_reset(pmu);
	qemu_register_reset(reset, pmu);
	vmstate_register_any(NULL, &pmu_state, pmu);
	class->parent_realize(dev, errp);
}

static void pmu_cpu_finalize(Object *obj)
{
	struct X86PMU *pmu = &((struct pmu_cpu *)obj)->pmu;

	qemu_unregister_reset(reset, pmu);
	vmstate_unregister(NULL, &pmu_state, pmu);
}

static void pmu_cpu_class_init(ObjectClass *class, void *type)
{
	struct pmu_cpu_class *self = (struct pmu_cpu_class *)class;

	self->type = type;
	device_class_set_parent_realize(DEVICE_CLASS(class), pmu_cpu_realize,
					&self->parent_realize);
	device_class_set_props(DEVICE_CLASS(class), properties);
}

static void register_cpu_types(void)
{
	for (int i = 0; i < ARRAY_SIZE(cpu_types); i++) {
		char *name = g_strdup_printf(X86_CPU_TYPE_NAME("pmu-%s"),
					     cpu_types[i].name);
		TypeInfo info = {
			.name			= name,
			.parent			= X86_CPU_TYPE_NAME("qemu64"),
			.instance_size		= sizeof(struct pmu_cpu),
			.instance_align		= __alignof__(struct pmu_cpu),
			.instance_init		= pmu_cpu_init,
			.instance_finalize	= pmu_cpu_finalize,
			.class_size		= sizeof(struct pmu_cpu_class),
			.class_init		= pmu_cpu_class_init,
			.class_data		= (void *)&cpu_types[i],
		};

		type_register_static(&info);
		g_free(name);
	}
}

type_init(register_cpu_types)
