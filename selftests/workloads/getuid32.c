// SPDX-License-Identifier: GPL-2.0
/* Seven calls of getuid32, whose number means fremovexattr in the 64-bit table. */

enum { NR_GETUID32 = 199, NR_EXIT_GROUP = 252 };

static void call(int nr)
{
	__asm__ volatile("int $0x80" : "+a"(nr) : "b"(0) : "memory");
}

void _start(void)
{
	for (int i = 0; i < 7; i++)
		call(NR_GETUID32);
	call(NR_EXIT_GROUP);
}
