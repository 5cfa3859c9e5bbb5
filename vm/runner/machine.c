// SPDX-License-Identifier: GPL-2.0
/* Start and stop QEMU. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner.h"

#define MAX_ARGS	80
#define BACKTRACE_MS	5000

struct arguments {
	const char *items[MAX_ARGS];
	int count;
};

static void add(struct arguments *args, const char *option, const char *value)
{
	args->items[args->count++] = option;
	if (value)
		args->items[args->count++] = value;
}

static bool kvm_hides_pmu(void)
{
	FILE *file = fopen("/sys/module/kvm/parameters/enable_pmu", "re");
	bool hidden = file && fgetc(file) == 'N';

	if (file)
		fclose(file);
	return hidden;
}

static void check_host_pmu(void)
{
	if (access("/sys/bus/event_source/devices/cpu", F_OK) &&
	    access("/sys/bus/event_source/devices/cpu_core", F_OK))
		diex("--pmu host: this host has no PMU; leave the option out for an emulated one");
	if (access("/dev/kvm", R_OK | W_OK))
		die("--pmu host: this host's PMU is reached through KVM, but /dev/kvm");
	if (kvm_hides_pmu())
		diex("--pmu host: KVM gives guests no PMU here (kvm.enable_pmu is off)");
}

/* As under systemd's MemoryDenyWriteExecute=. QEMU then maps its code twice, which is slower. */
bool machine_lacks_writable_code(void)
{
	void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);

	return page == MAP_FAILED || munmap(page, 1);
}

static const char *simulation(const struct options *options, const struct machine *machine)
{
	const char *on = ",pmu-simulate=on,pmu-clock=on";

	if (options->report_fd >= 0)
		return format("%s,pmu-totals=/proc/self/fd/%d", on, machine->totals);
	return options->simulate ? on : "";
}

static void add_processor(struct arguments *args, const struct options *options,
			  const struct machine *machine)
{
	bool athlon = !kernel_is_64bit(options->kernel) && !strcmp(options->pmu, "amd-k7");

	add(args, "-smp", format("%lu", options->smp));
	if (!strcmp(options->pmu, "host")) {
		check_host_pmu();
		add(args, "-accel", "kvm");
		add(args, "-cpu", "host");
		return;
	}
	add(args, "-accel",
	    format("tcg,thread=%s,split-wx=%s", options->icount ? "single" : "multi",
		   machine_lacks_writable_code() ? "on" : "off"));
	add(args, "-cpu", format("pmu-%s%s,pmu-skid=%lu%s%s", options->pmu, athlon ? "-32" : "",
				 options->skid, options->svm ? ",svm=on" : "",
				 simulation(options, machine)));
	if (options->icount)
		add(args, "-icount", options->repeatable ? "shift=0,sleep=off" : "shift=0");
}

/* Return our end of a socket; QEMU inherits the other, @theirs. */
static int make_socket(int *theirs)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		die("cannot make a socket");
	fcntl(ends[0], F_SETFD, FD_CLOEXEC);
	*theirs = ends[1];
	return ends[0];
}

/* See vm/qemu/repeatable/. */
static void add_repeatable(struct arguments *args, const struct options *options,
			   const struct machine *machine)
{
	add(args, "-rtc", "clock=vm,base=" FIXED_DATE);
	add(args, "-device",
	    format("repeatable,opened=%d,seed=%lu,date=%d,hidden=%s", machine->opened,
		   options->seed, FIXED_SECONDS, repeatable_hidden_files(options)));
}

/* See vm/qemu/host/. */
static void add_host(struct arguments *args, const struct options *options,
		     const struct machine *machine)
{
	const int *streams = machine->streams;
	struct identity user;

	process_choose_user(options, &user);
	add(args, "-device",
	    format("host,input=%d,output=%d,error=%d,link=%d,job=%d,writable=%s,uid=%u,gid=%u",
		   streams[VMHOST_INPUT], streams[VMHOST_OUTPUT], streams[VMHOST_ERROR],
		   streams[VMHOST_LINK_STREAM], streams[VMHOST_JOB],
		   directories_open_writable(options), user.uid, user.gid));
}

static void __attribute__((__noreturn__)) execute(struct arguments *args, int log, pid_t parent)
{
	sigset_t none;

	/* Signals are for the command; QEMU only must not outlive us. */
	setsid();
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(EXIT_VM_FAILED);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);

	/* A write past the limit must fail, so that the guest learns of it. */
	signal(SIGXFSZ, SIG_IGN);

	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(log, STDOUT_FILENO);
	dup2(log, STDERR_FILENO);
	/* The environment, LD_PRELOAD and all, is meant for the command. */
	execve(args->items[0], (char **)args->items, (char *[]){ NULL });
	warn("%s", args->items[0]);
	_exit(EXIT_VM_FAILED);
}

void machine_start(struct machine *machine, const struct options *options)
{
	struct arguments args = {};
	pid_t self = getpid();
	int monitor;

	add(&args, library_file(EMULATOR), NULL);
	add(&args, "-L", library_file(FIRMWARE));
	add(&args, "-nodefaults", NULL);
	add(&args, "-no-user-config", NULL);
	add(&args, "-no-reboot", NULL);
	add(&args, "-display", "none");
	/* Linux waits for the HPET to move in a loop that these clocks do not count. */
	add(&args, "-machine", options->repeatable || options->simulate ? "pc,hpet=off" : "pc");
	/* Linux would spend a tenth of its boot on the ACPI devices of empty slots. */
	add(&args, "-global", "PIIX4_PM.acpi-root-pci-hotplug=off");
	add(&args, "-global", "PIIX4_PM.acpi-pci-hotplug-with-bridge-support=off");
	add(&args, "-m", format("%lu", options->memory));
	add_processor(&args, options, machine);

	add(&args, "-kernel", options->kernel);
	add(&args, "-initrd", kernel_initramfs(options->kernel));
	add(&args, "-append", kernel_command_line(options));
	add(&args, "-serial", "stdio");
	if (machine->snapshot)
		add(&args, "-device", machine->snapshot);

	if (options->repeatable)
		add_repeatable(&args, options, machine);
	stdio_hand_over(machine->streams);
	machine->link = make_socket(&machine->streams[VMHOST_LINK_STREAM]);
	add_host(&args, options, machine);
	machine->monitor = make_socket(&monitor);
	add(&args, "-chardev", format("socket,id=monitor,fd=%d", monitor));
	add(&args, "-mon", "monitor");

	machine->log = memory_file("console");
	fcntl(machine->log, F_SETFL, O_APPEND);

	machine->pid = fork();
	if (machine->pid < 0)
		die("cannot start the emulator");
	if (!machine->pid)
		execute(&args, machine->log, self);
	for (int i = 0; i < VMHOST_NR_STREAMS; i++)
		close(machine->streams[i]);
	close(monitor);
}

/* An NMI panics the guest, which then logs what its CPUs and blocked tasks were doing. */
void machine_ask_for_backtrace(struct machine *machine)
{
	struct pollfd hang_up = { .fd = machine->monitor };

	if (dprintf(machine->monitor, "nmi\n") > 0)
		poll(&hang_up, 1, BACKTRACE_MS);
}

void machine_stop(struct machine *machine)
{
	if (!machine->pid)
		return;
	kill(machine->pid, SIGKILL);
	waitpid(machine->pid, &machine->wait_status, 0);
	machine->pid = 0;
}
