package export

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/binary"
	"fmt"
	"io"

	"tracetui/model"
	"tracetui/teval/sheet"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/view"
)

// A pprof file repeats every frame of every stack. The pprof library holds them all
// before it writes any, so the few messages that are needed are written here, one sample at a time.

// The numbers of the fields in pprof's profile.proto.
const (
	profileSampleType, profileSample, profileLocation, profileFunction, profileString = 1, 2, 4, 5, 6

	valueType, valueUnit                       = 1, 2
	sampleLocations, sampleValues, sampleLabel = 1, 2, 3
	labelKey, labelText, labelNumber           = 1, 2, 3
	locationID, locationLine                   = 1, 4
	lineFunction                               = 1
	functionID, functionName                   = 1, 2
)

// A message is a protocol buffer.
type message []byte

func (m message) number(field, n uint64) message {
	return binary.AppendUvarint(binary.AppendUvarint(m, field<<3), n)
}

func (m message) bytes(field uint64, content []byte) message {
	m = binary.AppendUvarint(binary.AppendUvarint(m, field<<3|2), uint64(len(content)))
	return append(m, content...)
}

type pprofWriter struct {
	out      *bufio.Writer // it keeps its first error for Flush
	trace    *model.Trace
	compared bool

	strings         map[string]uint64
	labels          map[model.Thread]message
	sample, scratch message
}

func (p *pprofWriter) write(field uint64, content []byte) {
	p.scratch = p.scratch[:0].bytes(field, content)
	_, _ = p.out.Write(p.scratch)
}

// stringIndex adds a text to the table of strings if it is not there.
func (p *pprofWriter) stringIndex(s string) uint64 {
	index, known := p.strings[s]
	if !known {
		index = uint64(len(p.strings))
		p.strings[s] = index
		p.write(profileString, []byte(s))
	}
	return index
}

func (p *pprofWriter) addSampleType(name, unit string) {
	p.write(profileSampleType, message{}.number(valueType, p.stringIndex(name)).number(valueUnit, p.stringIndex(unit)))
}

// addFunctions gives each name a function and a location of one id, and returns that of each node.
func (p *pprofWriter) addFunctions(nodes []view.StackNode) (ids []uint64) {
	idOf := map[string]uint64{}
	for _, node := range nodes {
		id, known := idOf[node.Name]
		if !known {
			id = uint64(len(idOf) + 1)
			idOf[node.Name] = id
			p.write(profileFunction, message{}.number(functionID, id).number(functionName, p.stringIndex(text.Safe(node.Name))))
			p.write(profileLocation, message{}.number(locationID, id).bytes(locationLine, message{}.number(lineFunction, id)))
		}
		ids = append(ids, id)
	}
	return ids
}

func writePprof(ctx context.Context, w io.Writer, r *view.Report, _ Options) error {
	zipped := gzip.NewWriter(w)
	stacks := r.Stacks
	p := &pprofWriter{out: bufio.NewWriter(zipped), trace: r.Session.Trace, compared: stacks.Compared, strings: map[string]uint64{}, labels: map[model.Thread]message{}}
	p.stringIndex("")
	value := r.Result.ValueColumn()
	weight, unit := value.Name, "count"
	if value.Unit == sheet.Period || value.Unit.Kind() == sheet.Duration && !r.Clock.Ticks {
		unit = "nanoseconds"
	}
	if value.Unit.HasFraction() {
		// The format has only whole numbers.
		unit = fmt.Sprintf("×%g %s", value.Unit.Float(1), unit)
	}
	p.addSampleType("samples", "count")
	if stacks.Compared {
		p.addSampleType("base_"+weight, unit)
	}
	// pprof shows the last by default.
	p.addSampleType(weight, unit)
	ids := p.addFunctions(stacks.Nodes)
	var locations []byte
	for row := 0; row < r.Sheet.Rows && ctx.Err() == nil; row++ {
		id := r.Sheet.ID(row)
		locations = locations[:0]
		for node := range stacks.Outward(id) {
			locations = binary.AppendUvarint(locations, ids[node])
		}
		node := &stacks.Nodes[stacks.Rows[id]]
		for _, part := range node.Threads {
			p.addSample(locations, p.labelsOf(part.Thread), int64(part.Count), 0, part.Weight)
		}
		if node.BaseCount > 0 {
			p.addSample(locations, nil, 0, node.BaseWeight, 0)
		}
	}
	return cmp.Or(p.out.Flush(), zipped.Close())
}

func (p *pprofWriter) addSample(locations []byte, labels message, count, base, weight int64) {
	p.sample = p.sample[:0].bytes(sampleLocations, locations).number(sampleValues, uint64(count))
	if p.compared {
		p.sample = p.sample.number(sampleValues, uint64(base))
	}
	p.sample = append(p.sample.number(sampleValues, uint64(weight)), labels...)
	p.write(profileSample, p.sample)
}

// labelsOf names a thread as other profilers do, for whom a pid is a process.
func (p *pprofWriter) labelsOf(thread model.Thread) message {
	labels, known := p.labels[thread]
	if known || thread == model.NoThread {
		return labels
	}
	add := func(key string, field, value uint64) {
		labels = labels.bytes(sampleLabel, message{}.number(labelKey, p.stringIndex(key)).number(field, value))
	}
	add("thread", labelText, p.stringIndex(text.Safe(p.trace.Name(thread, p.trace.Len()))))
	add("tid", labelNumber, uint64(p.trace.PID(thread)))
	if tgid, told := p.trace.TGID(thread); told {
		add("pid", labelNumber, uint64(tgid))
	}
	p.labels[thread] = labels
	return labels
}
