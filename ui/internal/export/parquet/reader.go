package parquet

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// decompressor is safe for concurrent use, and has no option that can be refused.
var decompressor = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(math.MaxInt32))
	return decoder
})

var errForeign = errors.New("it is damaged, or tracetui did not write it")

// A File is the footer of a file that a Writer made. It holds nothing open.
type File struct {
	Path    string
	Columns []Column
	Rows    int64
	Note    string
	groups  []format.RowGroup
}

// A Value is one row of one column. Number also holds the bits of a Uint64 or a Double.
type Value struct {
	Valid  bool
	Text   string
	Number int64
	List   []int64
}

// Open reads a file's footer.
func Open(path string) (*File, error) {
	const tailSize = 4 + int64(len(magic))
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	f := &File{Path: path}
	tail, err := f.bytesAt(info.Size()-tailSize, tailSize)
	if err != nil {
		return nil, err
	}
	size := int64(binary.LittleEndian.Uint32(tail))
	encoded, err := f.bytesAt(info.Size()-tailSize-size, size)
	if err != nil {
		return nil, err
	}
	var footer format.FileMetaData
	if thrift.Unmarshal(new(thrift.CompactProtocol), encoded, &footer) != nil || footer.CreatedBy != createdBy {
		return nil, f.fault(errForeign)
	}
	f.Rows, f.groups, f.Columns = footer.NumRows, footer.RowGroups, columnsOf(footer.Schema)
	for _, pair := range footer.KeyValueMetadata {
		if pair.Key == noteKey {
			f.Note = pair.Value
		}
	}
	if f.Columns == nil || slices.ContainsFunc(f.groups, func(g format.RowGroup) bool {
		return len(g.Columns) != len(f.Columns) || g.NumRows < 0 || g.NumRows > GroupRows
	}) {
		return nil, f.fault(errForeign)
	}
	return f, nil
}

func (f *File) fault(err error) error { return fmt.Errorf("cannot read %s: %w", f.Path, err) }

func (f *File) bytesAt(offset, size int64) ([]byte, error) {
	file, err := os.Open(f.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if offset < 0 || size < 0 {
		return nil, f.fault(errForeign)
	}
	data, err := io.ReadAll(io.NewSectionReader(file, offset, size))
	if err == nil && int64(len(data)) < size {
		err = f.fault(errForeign)
	}
	return data, err
}

// columnsOf is the inverse of Column.schema.
func columnsOf(nodes []format.SchemaElement) (columns []Column) {
	for at := 1; at < len(nodes); at++ {
		c := Column{Name: nodes[at].Name}
		if _, c.List = nodes[at].NumChildren.Get(); c.List {
			at = min(at+2, len(nodes)-1)
		}
		physical, _ := nodes[at].Type.Get()
		_, converted := nodes[at].ConvertedType.Get()
		switch {
		case physical == format.Double:
			c.Kind = Double
		case physical == format.Int64 && converted:
			c.Kind = Uint64
		case physical == format.Int64:
			c.Kind = Int64
		}
		columns = append(columns, c)
	}
	return columns
}

// Index finds a column whatever its case, as SQL does. It returns -1 if there is none.
func Index(columns []Column, name string) int {
	return slices.IndexFunc(columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
}

// Bounds returns the least and the greatest value of a column of Int64. The first is above the second if it has none.
func (f *File) Bounds(name string) (least, greatest int64) {
	least, greatest = math.MaxInt64, math.MinInt64
	column := Index(f.Columns, name)
	if column < 0 {
		return least, greatest
	}
	for _, group := range f.groups {
		if s := group.Columns[column].MetaData.Statistics; len(s.MinValue) == 8 && len(s.MaxValue) == 8 {
			least = min(least, int64(binary.LittleEndian.Uint64(s.MinValue)))
			greatest = max(greatest, int64(binary.LittleEndian.Uint64(s.MaxValue)))
		}
	}
	return least, greatest
}

// Each visits the rows of some columns until visit returns false. The row is reused.
func (f *File) Each(names []string, visit func(row []Value) bool) (err error) {
	columns, row := make([][]Value, len(names)), make([]Value, len(names))
	for _, group := range f.groups {
		for i, name := range names {
			if columns[i], err = f.read(group, Index(f.Columns, name)); err != nil {
				return err
			}
		}
		for at := range columns[0] {
			for i := range row {
				row[i] = columns[i][at]
			}
			if !visit(row) {
				return nil
			}
		}
	}
	return nil
}

// read gives nulls for the column -1.
func (f *File) read(group format.RowGroup, column int) ([]Value, error) {
	if column < 0 {
		return make([]Value, group.NumRows), nil
	}
	c, chunk := f.Columns[column], group.Columns[column].MetaData
	pages, err := f.bytesAt(cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset), chunk.TotalCompressedSize)
	if err != nil {
		return nil, err
	}
	d := chunkDecoder{pages: pages}
	values := d.values(c)
	if d.err != nil || int64(len(values)) != group.NumRows {
		return nil, f.fault(errForeign)
	}
	return values, nil
}

// A chunkDecoder is the inverse of Group.addChunk. After its first failure, what it returns means nothing.
type chunkDecoder struct {
	pages, page []byte
	err         error
}

func (d *chunkDecoder) keep(err error) { d.err = cmp.Or(d.err, err) }

func (d *chunkDecoder) take(from *[]byte, size int) (taken []byte) {
	if size < 0 || size > len(*from) {
		d.keep(errForeign)
		size = len(*from)
	}
	taken, *from = (*from)[:size], (*from)[size:]
	return taken
}

// sized takes what follows its own length.
func (d *chunkDecoder) sized() []byte {
	var size [4]byte
	copy(size[:], d.take(&d.page, len(size)))
	return d.take(&d.page, int(binary.LittleEndian.Uint32(size[:])))
}

func (d *chunkDecoder) nextPage() (header format.PageHeader) {
	reader := new(thrift.CompactProtocol).NewReaderFromBytes(d.pages)
	d.keep(thrift.NewDecoder(reader).Decode(&header))
	d.take(&d.pages, reader.BytesRead())
	page, err := decompressor().DecodeAll(d.take(&d.pages, int(header.CompressedPageSize)), nil)
	d.page = page
	d.keep(err)
	return header
}

func (d *chunkDecoder) levels(greatest uint8, count int32) []uint8 {
	encoding := rle.Encoding{BitWidth: bits.Len8(greatest)}
	levels, err := encoding.DecodeLevels(nil, d.sized())
	d.keep(err)
	return d.take(&levels, int(count))
}

// numbers decodes the rest of the page. Those of strings index the dictionary.
func (d *chunkDecoder) numbers(encoding format.Encoding) (numbers []int64) {
	var err error
	switch {
	case encoding == format.DeltaBinaryPacked:
		numbers, err = new(delta.BinaryPackedEncoding).DecodeInt64(nil, d.page)
	case encoding == format.RLEDictionary && len(d.page) > 0:
		var indexes []int32
		indexes, err = (&rle.Encoding{BitWidth: int(d.page[0])}).DecodeInt32(nil, d.page[1:])
		for _, index := range indexes {
			numbers = append(numbers, int64(index))
		}
	default:
		for rest := d.page; len(rest) >= 8; rest = rest[8:] {
			numbers = append(numbers, int64(binary.LittleEndian.Uint64(rest)))
		}
	}
	d.keep(err)
	return numbers
}

func (d *chunkDecoder) values(c Column) (values []Value) {
	var dictionary []string
	if c.Kind == String {
		for d.nextPage(); len(d.page) > 0; {
			dictionary = append(dictionary, string(d.sized()))
		}
	}
	header, _ := d.nextPage().DataPageHeader.Get()
	var repetitions []uint8
	full := uint8(present)
	if c.List {
		repetitions, full = d.levels(1, header.NumValues), element
	}
	definitions := d.levels(full, header.NumValues)
	numbers := d.numbers(header.Encoding)
	for i := 0; i < len(definitions) && d.err == nil; i++ {
		if i == 0 || !c.List || repetitions[i] == 0 {
			values = append(values, Value{Valid: definitions[i] != null})
		}
		switch v := &values[len(values)-1]; {
		case definitions[i] != full:
			continue
		case len(numbers) == 0, c.Kind == String && uint64(numbers[0]) >= uint64(len(dictionary)):
			return nil
		case c.List:
			v.List = append(v.List, numbers[0])
		case c.Kind == String:
			v.Text = dictionary[numbers[0]]
		default:
			v.Number = numbers[0]
		}
		numbers = numbers[1:]
	}
	return values
}
