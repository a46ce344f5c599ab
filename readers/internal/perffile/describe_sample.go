package perffile

import (
	"fmt"
	"math/bits"
)

// sample lists the fields that follow the Stamp.
func (l *fields) sample(f *File, r *Record, s *Sample) {
	numberIf := func(bit SampleType, name string, value uint64, format func(uint64) string) {
		if s.Has(bit) {
			l.text(name, format(value))
		}
	}
	l.text("mode", r.Mode().String())
	numberIf(SampleIP, "ip", s.IP, hexadecimal)
	if r.Misc&miscExactIP != 0 {
		l.flag("exact_ip", true)
	}
	numberIf(SampleAddr, "addr", s.Addr, hexadecimal)
	numberIf(SampleID|SampleIdentifier, "id", s.ID, decimal)
	numberIf(SampleStreamID, "stream_id", s.StreamID, decimal)
	numberIf(SamplePeriod, "period", s.Period, decimal)
	if s.Has(SampleRead) {
		l.counts(f, s.Attr, &s.Counts)
	}
	if s.Has(SampleCallchain) {
		l.words("callchain", s.Chain, chainWord)
	}
	if s.Has(SampleRaw) {
		l.bytes("raw", s.Raw)
	}
	if s.Has(SampleBranchStack) {
		l.list("branches", s.Branches.Len()/3, func(i int) string { return branch(s.Branches, i) })
	}
	if s.branchCounts.Len() > 0 {
		l.words("branch_counters", s.branchCounts, hexadecimal)
	}
	l.registers("user_regs", s.UserRegisters, s.Attr.UserRegisters)
	numberIf(SampleStackUser, "user_stack_size", uint64(len(s.UserStack)), decimal)
	numberIf(SampleWeight, "weight", s.Weight, decimal)
	for i, name := range []string{"weight", "weight2", "weight3"} {
		numberIf(SampleWeightStruct, name, s.WeightPart(i), decimal)
	}
	numberIf(SampleDataSrc, "data_src", s.DataSrc, hexadecimal)
	numberIf(SampleTransaction, "transaction", s.Transaction, hexadecimal)
	l.registers("intr_regs", s.intrRegs, s.Attr.intrRegs)
	numberIf(SamplePhysAddr, "phys_addr", s.PhysAddr, hexadecimal)
	numberIf(SampleCgroup, "cgroup", s.Cgroup, decimal)
	numberIf(SampleDataPageSize, "data_page_size", s.DataPageSize, decimal)
	numberIf(SampleCodePageSize, "code_page_size", s.CodePageSize, decimal)
	numberIf(SampleAux, "aux_size", uint64(len(s.aux)), decimal)
}

func (l *fields) counts(f *File, leader *Attr, c *Counts) {
	if c.format&readEnabled != 0 {
		l.number("time_enabled", c.enabled)
	}
	if c.format&readRunning != 0 {
		l.number("time_running", c.running)
	}
	l.list("values", c.Len(), func(i int) string {
		if member := f.Member(leader, c, i); member != nil {
			return member.Name + "=" + decimal(c.Value(i))
		}
		return decimal(c.Value(i))
	})
	if c.format&readLost != 0 {
		l.list("lost", c.Len(), func(i int) string { return decimal(c.entries.At((i+1)*c.stride - 1)) })
	}
}

func chainWord(word uint64) string {
	switch {
	case word == MarkerDeferred:
		return "[deferred]"
	case word >= FirstMarker:
		return "[" + MarkerMode(word).String() + "]"
	}
	return hexadecimal(word)
}

// branch writes its source, its target, whether it was mispredicted or predicted, and the cycles since the one before.
func branch(branches Words, i int) string {
	flags, outcome := branches.At(3*i+2), "-"
	if branches.order.bitField(flags, 0, 1) != 0 {
		outcome = "M"
	} else if branches.order.bitField(flags, 1, 1) != 0 {
		outcome = "P"
	}
	return fmt.Sprintf("%#x/%#x/%s/%d", branches.At(3*i), branches.At(3*i+1), outcome, branches.order.bitField(flags, 4, 16))
}

// registers numbers each as the architecture's perf_regs.h does.
func (l *fields) registers(name string, values Words, mask uint64) {
	if values.Len() > 0 {
		l.list(name, values.Len(), func(i int) string {
			number := bits.TrailingZeros64(mask)
			mask &= mask - 1
			return fmt.Sprintf("%d=%#x", number, values.At(i))
		})
	}
}
