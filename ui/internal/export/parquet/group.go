package parquet

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// GroupRows is the most rows of a row group. Each core holds one at a time.
const GroupRows = 1 << 16

// compressor is safe for concurrent use, and has no option that can be refused.
var compressor = sync.OnceValue(func() *zstd.Encoder {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<18), zstd.WithZeroFrames(true))
	return encoder
})

var errLongPage = errors.New("a column has over 2 GiB in one row group, which Parquet cannot hold")

// A Group is a row group, encoded. Several can be encoded at once, and each can be used again.
// A column is one data page, after a dictionary page if it holds strings.
type Group struct {
	rows   int
	pages  []byte
	chunks []format.ColumnChunk // their offsets count from the start of pages
	err    error                // the first failure, which Writer.Write returns

	values                    []Values
	page, encoded, compressed []byte
}

// Encode replaces the group's content with the rows that fill adds, which must be that many for each column.
func (g *Group) Encode(columns []Column, rows int, fill func([]Values)) {
	g.rows, g.pages, g.chunks, g.err = rows, g.pages[:0], g.chunks[:0], nil
	if len(g.values) != len(columns) {
		g.values = make([]Values, len(columns))
	}
	for i := range g.values {
		g.values[i].reset()
	}
	fill(g.values)
	for i, column := range columns {
		g.chunks = append(g.chunks, format.ColumnChunk{MetaData: g.addChunk(column, &g.values[i])})
	}
}

func (g *Group) addChunk(column Column, v *Values) format.ColumnMetaData {
	start := int64(len(g.pages))
	chunk := format.ColumnMetaData{
		Type: column.physicalType(), PathInSchema: column.path(), Codec: format.Zstd,
		NumValues: int64(len(v.definitions)), Statistics: v.statistics(column.Kind),
	}
	if column.Kind == String {
		header := format.DictionaryPageHeader{NumValues: int32(len(v.indexOf)), Encoding: format.Plain}
		chunk.DictionaryPageOffset = start
		chunk.Encoding = append(chunk.Encoding, format.Plain)
		chunk.TotalUncompressedSize += g.addPage(format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(header)}, v.dictionary)
	}
	g.page = g.page[:0]
	if column.List {
		g.appendLevels(v.repetitions, 1)
		g.appendLevels(v.definitions, element)
	} else {
		g.appendLevels(v.definitions, present)
	}
	header := format.DataPageHeader{
		NumValues: int32(len(v.definitions)), Encoding: g.appendValues(column.Kind, v),
		DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		Statistics: format.Statistics{NullCount: int64(v.nulls)},
	}
	chunk.DataPageOffset = int64(len(g.pages))
	chunk.Encoding = append(chunk.Encoding, format.RLE, header.Encoding)
	chunk.TotalUncompressedSize += g.addPage(format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(header)}, g.page)
	chunk.TotalCompressedSize = int64(len(g.pages)) - start
	return chunk
}

func (g *Group) keep(encoded []byte, err error) {
	g.encoded, g.err = encoded, cmp.Or(g.err, err)
}

func (g *Group) appendLevels(levels []uint8, greatest uint8) {
	encoding := rle.Encoding{BitWidth: bits.Len8(greatest)}
	g.keep(encoding.EncodeLevels(g.encoded, levels))
	g.page = binary.LittleEndian.AppendUint32(g.page, uint32(len(g.encoded)))
	g.page = append(g.page, g.encoded...)
}

func (g *Group) appendValues(kind Kind, v *Values) format.Encoding {
	switch {
	case kind == String:
		encoding := rle.Encoding{BitWidth: max(bits.Len(uint(len(v.indexOf))), 1)}
		g.keep(encoding.EncodeInt32(g.encoded, v.indexes))
		g.page = append(append(g.page, byte(encoding.BitWidth)), g.encoded...)
		return format.RLEDictionary
	case kind == Double || len(v.numbers) == 0:
		for _, n := range v.numbers {
			g.page = binary.LittleEndian.AppendUint64(g.page, uint64(n))
		}
		return format.Plain
	}
	g.keep(new(delta.BinaryPackedEncoding).EncodeInt64(g.encoded, v.numbers))
	g.page = append(g.page, g.encoded...)
	return format.DeltaBinaryPacked
}

// addPage returns the size that the page and its header would have without compression.
func (g *Group) addPage(header format.PageHeader, content []byte) int64 {
	g.compressed = compressor().EncodeAll(content, g.compressed[:0])
	if int64(max(len(content), len(g.compressed))) >= math.MaxInt32 {
		g.err = errLongPage
	}
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(content)), int32(len(g.compressed))
	head, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	g.err = cmp.Or(g.err, err)
	g.pages = append(append(g.pages, head...), g.compressed...)
	return int64(len(head) + len(content))
}

// statistics give the bounds of signed numbers, by which a query on times or durations skips row groups.
func (v *Values) statistics(kind Kind) format.Statistics {
	s := format.Statistics{NullCount: int64(v.nulls)}
	if kind == Int64 && len(v.numbers) > 0 {
		s.MinValue = binary.LittleEndian.AppendUint64(nil, uint64(slices.Min(v.numbers)))
		s.MaxValue = binary.LittleEndian.AppendUint64(nil, uint64(slices.Max(v.numbers)))
	}
	return s
}
