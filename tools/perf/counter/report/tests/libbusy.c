// SPDX-License-Identifier: GPL-2.0
#include "spin.h"

void in_library(unsigned long instructions)
{
	spin(instructions);
}
