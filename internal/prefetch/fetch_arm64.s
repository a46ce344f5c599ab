#include "textflag.h"

// func fetch(addresses *uintptr, count, lines int)
TEXT ·fetch(SB), NOSPLIT, $0-24
	MOVD addresses+0(FP), R0
	MOVD count+8(FP), R1
	MOVD lines+16(FP), R2

address:
	MOVD.P 8(R0), R3
	MOVD   R2, R4

line:
	PRFM (R3), PLDL1KEEP
	ADD  $64, R3
	SUB  $1, R4
	CBNZ R4, line
	SUB  $1, R1
	CBNZ R1, address
	RET
