// SPDX-License-Identifier: GPL-2.0
/* trace_chain32: an i386 getppid through the vDSO, as the C library makes it, from a known chain. */
#define KEPT __attribute__((noinline, noclone, used, optimize("no-optimize-sibling-calls")))

enum { EXIT = 1, GETPPID = 64, AT_SYSINFO = 32 };

static long entry;

static KEPT void inner(long nr)
{
	asm volatile("call *%1" : "+a"(nr) : "m"(entry), "b"(0) : "memory");
}

static KEPT void outer(void)
{
	inner(GETPPID);
}

/* The auxiliary vector follows the arguments and the environment. */
static KEPT void begin(const long *stack)
{
	for (stack += stack[0] + 2; *stack++;)
		;
	while (stack[0] != AT_SYSINFO)
		stack += 2;
	entry = stack[1];
	outer();
	inner(EXIT);
}

asm(".text; .globl _start; _start: push %esp; call begin");
