package perffile

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// DescribeRecord lists what a record holds beyond its Stamp. Of one that is damaged it gives the cause and the bytes.
func (f *File) DescribeRecord(r *Record) []Field {
	var l fields
	if err := l.record(f, r); err != nil {
		l = fields{{"damaged", err.Error()}}
		l.bytes("data", r.Body)
	}
	return l
}

func (l *fields) record(f *File, r *Record) error {
	var s Sample
	if r.Type == TypeSample {
		err := f.Sample(r.Body, &s)
		if err == nil {
			l.sample(f, r, &s)
		}
		return err
	}
	b, err := f.Split(r, &s.Stamp)
	if err != nil {
		return err
	}
	if layout, plain := plainLayouts[r.Type]; plain {
		l.plain(&b.cursor, layout)
	} else if r.Type < TypeAttr {
		l.kernelRecord(f, &b, s.Attr)
	} else {
		l.toolRecord(f, &b)
	}
	if b.short {
		return ErrMalformed
	}
	return nil
}

// plainLayouts has the records that are just one value after another, each a name and a code of fields.plain.
var plainLayouts = map[Type]string{
	TypeLost:          "id:u lost:u",
	TypeThrottle:      "time:u id:u stream_id:u",
	TypeUnthrottle:    "time:u id:u stream_id:u",
	TypeItraceStart:   "pid:i tid:i",
	TypeCgroup:        "id:u path:s",
	TypeAuxOutputHWID: "hw_id:u",
	TypeEventType:     "config:x name:s",
	TypeTracingData:   "size:i",
	TypeFinishedRound: "",
	TypeFinishedInit:  "",
	TypeAuxtrace:      "size:u offset:x reference:x idx:i tid:i cpu:i",
	TypeAuxtraceError: "type:i code:i cpu:i pid:i tid:i format:i ip:x",
	TypeStat:          "id:u cpu:i thread:i value:u time_enabled:u time_running:u",
	TypeStatRound:     "type:u time:u",
	TypeTimeConv:      "time_shift:u time_mult:u time_zero:u",
	TypeCompressed2:   "compressed_size:u",

	typeSimpleperfKallsyms:    "size:i",
	typeSimpleperfDSO:         "type:u id:u min_vaddr:x name:s",
	typeSimpleperfSymbol:      "addr:x len:u dso_id:u name:s",
	typeSimpleperfSplitEnd:    "",
	typeSimpleperfTracingData: "size:i",
}

func (l *fields) plain(c *cursor, layout string) {
	for field := range strings.FieldsSeq(layout) {
		switch name, code, _ := strings.Cut(field, ":"); code {
		case "u":
			l.number(name, c.u64())
		case "x":
			l.hex(name, c.u64())
		case "i":
			l.signed(name, c.i32())
		case "s":
			l.text(name, c.name())
		}
	}
}

func (l *fields) kernelRecord(f *File, b *Body, a *Attr) {
	switch misc := b.record.Misc; b.record.Type {
	case TypeMmap, TypeMmap2:
		l.mmap(b.record, b.Mmap())
	case TypeComm:
		l.plain(&b.cursor, "pid:i tid:i comm:s")
		l.flag("exec", misc&miscCommExec != 0)
	case TypeFork, TypeExit:
		l.plain(&b.cursor, "pid:i ppid:i tid:i ptid:i")
		if b.more() {
			l.number("time", b.u64())
		}
	case TypeRead:
		if l.plain(&b.cursor, "pid:i tid:i"); a == nil {
			a = f.Attrs[0]
		}
		l.counts(f, a, new(b.counts(a.readFormat)))
	case TypeAux:
		l.plain(&b.cursor, "aux_offset:x aux_size:u")
		l.bits("flags", b.u64(), "TRUNCATED OVERWRITE PARTIAL COLLISION")
	case TypeLostSamples:
		l.number("lost", b.Lost())
		l.flag("filtered", misc&MiscLostToFilter != 0)
	case TypeSwitchCPUWide:
		l.plain(&b.cursor, "other_pid:i other_tid:i")
		fallthrough
	case TypeSwitch:
		l.flag("out", misc&MiscSwitchOut != 0)
		l.flag("preempt", misc&MiscPreempt != 0)
	case TypeNamespaces:
		l.plain(&b.cursor, "pid:i tid:i")
		links := b.words(b.u64(), 2)
		for i, name := range []string{"net", "uts", "ipc", "pid", "user", "mnt", "cgroup"} {
			if 2*i < links.Len() {
				l.text(name+"_ns", fmt.Sprintf("%d/%#x", links.At(2*i), links.At(2*i+1)))
			}
		}
	case TypeKsymbol:
		k := b.Ksymbol()
		l.hex("addr", k.Start)
		l.number("len", uint64(k.Size))
		l.text("kind", choose(uint64(k.kind), "unknown bpf out-of-line"))
		l.flag("removed", k.Removed)
		l.text("name", k.Name)
	case TypeBPFEvent:
		l.text("kind", choose(uint64(b.u16()), "unknown load unload"))
		l.hex("flags", uint64(b.u16()))
		l.number("id", uint64(b.u32()))
		l.bytes("tag", b.take(8))
	case TypeTextPoke:
		l.hex("addr", b.u64())
		before, after := b.u16(), b.u16()
		l.bytes("old", b.take(uint64(before)))
		l.bytes("new", b.take(uint64(after)))
	case TypeCallchainDeferred:
		cookie, chain := b.DeferredChain()
		l.hex("cookie", cookie)
		l.words("callchain", chain, chainWord)
	default:
		l.bytes("data", b.data)
	}
}

func (l *fields) mmap(r *Record, m Mmap) {
	l.signed("pid", m.PID)
	l.signed("tid", m.TID)
	l.text("mode", r.Mode().String())
	l.hex("addr", m.Start)
	l.hex("len", m.Size)
	l.hex("pgoff", m.Offset)
	switch {
	case r.Type == TypeMmap:
		l.flag("executable", r.Misc&MiscMmapData == 0)
	case m.BuildID != nil:
		l.bytes("build_id", m.BuildID)
	default:
		l.text("device", fmt.Sprintf("%02x:%02x", m.major, m.minor))
		l.number("inode", m.Inode)
		l.number("generation", m.generation)
	}
	if r.Type == TypeMmap2 {
		l.text("prot", string([]byte{"-r"[m.protection&1], "-w"[m.protection>>1&1], "-x"[m.protection>>2&1], "ps"[m.flags&1]}))
	}
	l.text("filename", m.Path)
}

// What an EVENT_UPDATE record sets.
const (
	updateUnit = iota
	updateScale
	updateName
	updateCPUs
)

func (l *fields) toolRecord(f *File, b *Body) {
	switch b.record.Type {
	case TypeAttr:
		attr, ids := b.attrAndIDs()
		*l = f.DescribeAttr(f.order.attr(attr, ids))
	case TypeBuildID:
		entry := b.buildID(b.record.Misc)
		l.signed("pid", entry.PID)
		l.text("build_id", hex.EncodeToString(entry.ID))
		l.text("filename", entry.Path)
	case TypeIDIndex:
		rows := b.words(b.u64(), 4)
		for column, name := range []string{"ids", "buffers", "cpus", "tids"} {
			l.list(name, rows.Len()/4, func(i int) string { return strconv.FormatInt(int64(rows.At(4*i+column)), 10) })
		}
	case TypeAuxtraceInfo:
		l.text("type", choose(uint64(b.u32()), "unknown intel_pt intel_bts cs_etm arm_spe s390_cpumsf hisi_ptt"))
		b.u32()
		l.words("private", Words{b.data, b.order}, hexadecimal)
	case TypeThreadMap:
		const entryWords = 3
		entries := b.order.cursor(b.words(b.u64(), entryWords).data)
		l.list("threads", len(entries.data)/8/entryWords, func(int) string {
			return strings.TrimSpace(fmt.Sprintf("%d %s", int32(entries.u64()), entries.text(16)))
		})
	case TypeCPUMap:
		l.cpuMap(&b.cursor)
	case TypeStatConfig:
		for terms, i := b.words(b.u64(), 2), 0; i < terms.Len(); i += 2 {
			l.number(choose(terms.At(i), "aggr_mode interval scale aggr_level"), terms.At(i+1))
		}
	case TypeEventUpdate:
		l.eventUpdate(&b.cursor)
	case TypeFeature:
		l.text("feature", feature(min(b.u64(), maxFeatures-1)).String())
		l.number("size", uint64(len(b.data)))
	case TypeCompressed:
		l.number("compressed_size", uint64(len(b.data)))
	case TypeBPFMetadata:
		const nameSize, keySize, valueSize = 128, 64, 256
		l.text("program", b.text(nameSize))
		for n := b.u64(); n > 0 && !b.short; n-- {
			l.text(b.text(keySize), b.text(valueSize))
		}
	case typeSimpleperfCallchain:
		l.plain(&b.cursor, "pid:i tid:i chain_type:u time:u")
		l.words("callchain", b.words(b.u64(), 1), chainWord)
	default:
		l.bytes("data", b.data)
	}
}

func (l *fields) eventUpdate(c *cursor) {
	kind := c.u64()
	switch l.number("id", c.u64()); kind {
	case updateUnit:
		l.text("unit", c.name())
	case updateScale:
		l.text("scale", fmt.Sprint(math.Float64frombits(c.u64())))
	case updateName:
		l.text("name", c.name())
	case updateCPUs:
		l.cpuMap(c)
	default:
		l.bytes("data", c.data)
	}
}

// cpuMap reads a set of CPUs, which is a list, a mask or a range.
func (l *fields) cpuMap(c *cursor) {
	const list, mask, span = 0, 1, 2
	var cpus []string
	switch c.u16() {
	case list:
		for n := c.u16(); n > 0 && !c.short; n-- {
			cpus = append(cpus, strconv.Itoa(int(int16(c.u16()))))
		}
	case mask:
		n, wordBits, read := int(c.u16()), 8*int(c.u16()), func() uint64 { return uint64(c.u32()) }
		if wordBits == 64 {
			c.u32() // padding
			read = c.u64
		}
		for i := 0; i < n && !c.short; i++ {
			for word := read(); word != 0; word &= word - 1 {
				cpus = append(cpus, decimal(uint64(i)*uint64(wordBits)+uint64(bits.TrailingZeros64(word))))
			}
		}
	case span:
		if bytes.HasPrefix(c.take(2), []byte{1}) {
			cpus = append(cpus, "-1") // any
		}
		cpus = append(cpus, fmt.Sprintf("%d-%d", c.u16(), c.u16()))
	}
	l.text("cpus", strings.Join(cpus, ","))
}
