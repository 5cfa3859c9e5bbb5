# SPDX-License-Identifier: GPL-2.0
# The only machine and devices that are built into the emulator.
CONFIG_I440FX=y
CONFIG_HPET=y
CONFIG_ISA_DEBUG=y
CONFIG_PVPANIC_ISA=y
