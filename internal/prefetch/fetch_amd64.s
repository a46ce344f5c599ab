#include "textflag.h"

// func fetch(addresses *uintptr, count uint)
TEXT ·fetch(SB), NOSPLIT, $0-16
	MOVQ addresses+0(FP), SI
	MOVQ count+8(FP), CX

next:
	MOVQ       (SI), AX
	PREFETCHT0 (AX)
	ADDQ       $8, SI
	DECQ       CX
	JNZ        next
	RET
