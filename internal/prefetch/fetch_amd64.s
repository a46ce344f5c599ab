#include "textflag.h"

// func fetch(addresses *uintptr, count, lines int)
TEXT ·fetch(SB), NOSPLIT, $0-24
	MOVQ addresses+0(FP), SI
	MOVQ count+8(FP), CX
	MOVQ lines+16(FP), DX

address:
	MOVQ (SI), AX
	MOVQ DX, BX

line:
	PREFETCHT0 (AX)
	ADDQ       $64, AX
	DECQ       BX
	JNZ        line
	ADDQ       $8, SI
	DECQ       CX
	JNZ        address
	RET
