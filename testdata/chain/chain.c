// A program with known stacks and no C library. It spends its time in
//   _start > run > outer > sized > spin (> tiny), and in
//   _start > run > interrupted > (a signal) > handler > spin (> tiny), and in
//   _start > run > deep > deep > ... > spin (> tiny), whose stack is larger than a dump.
#define APART __attribute__((noipa))

int tiny(int);
volatile int sink;

#if __x86_64__
enum { SIGACTION = 13, KILL = 62, GETPID = 39, EXIT = 60, FLAGS = 0x04000000 };
__asm__(".text; nop; .type __restore_rt,@function; __restore_rt: mov $15, %rax; syscall; .size __restore_rt,.-__restore_rt");
__asm__(".globl _start; .type _start,@function; _start: .cfi_startproc; .cfi_undefined rip; call run; hlt; .cfi_endproc; .size _start,.-_start");
extern void __restore_rt(void) __attribute__((visibility("hidden")));
#define RESTORER __restore_rt
static inline long sys(long nr, long a, long b) {
	register long size __asm__("r10") = 8;
	__asm__ volatile("syscall" : "+a"(nr) : "D"(a), "S"(b), "d"(0), "r"(size) : "rcx", "r11", "memory");
	return nr;
}
#else
enum { SIGACTION = 134, KILL = 129, GETPID = 172, EXIT = 93, FLAGS = 0 };
__asm__(".text; .globl _start; .type _start,%function; _start: .cfi_startproc; .cfi_undefined x30; bl run; brk 0; .cfi_endproc; .size _start,.-_start");
#define RESTORER 0
static inline long sys(long nr, long a, long b) {
	register long x8 __asm__("x8") = nr, x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = 0, x3 __asm__("x3") = 8;
	__asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
	return x0;
}
#endif

static inline void churn(int i) { sink = tiny(i); }

APART void spin(void) { for (int i = 0; i < 1500000; i++) churn(i); }
APART void sized(int n) { volatile char room[n]; room[0] = 1; spin(); sink = room[0]; }
APART void outer(void) { sized(100); sink = 1; }
APART void handler(int signal) { spin(); sink = signal; }
APART void interrupted(void) { sys(KILL, sys(GETPID, 0, 0), 10); sink = 2; }
APART void deep(int n) { volatile char room[1000]; room[0] = 1; if (n) deep(n - 1); else spin(); sink = room[0]; }

APART void run(void) {
	struct { void *handler; long flags; void *restorer; long mask; } action = {handler, FLAGS, RESTORER, 0};
	sys(SIGACTION, 10, (long)&action);
	outer();
	interrupted();
	deep(12);
	sys(EXIT, 0, 0);
}
