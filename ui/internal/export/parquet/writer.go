// Package parquet writes flat Parquet files, one row group at a time, and reads back those that it wrote.
//
// The encodings and the footer's structures are parquet-go's. Its own writer is not used, because it
// links net/http, TLS, protobuf and every codec: that makes our binary three quarters larger, and
// takes ten times as long to compile as the parts that are used here.
package parquet

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const (
	magic     = "PAR1"
	createdBy = "tracetui version 1"
	noteKey   = "tracetui"
)

// Kind is the type of a column's values.
type Kind uint8

// The kinds.
const (
	String Kind = iota
	Int64
	Uint64
	Double
)

// A Column is a name and a type. Any of its values may be null.
type Column struct {
	Name string
	Kind Kind
	// List makes each value a list of that kind.
	List bool
}

func (c Column) physicalType() format.Type {
	switch c.Kind {
	case String:
		return format.ByteArray
	case Double:
		return format.Double
	}
	return format.Int64
}

// schema lists the column's nodes from the outside in. A list has the three levels that the format prescribes.
func (c Column) schema() []format.SchemaElement {
	leaf := format.SchemaElement{Name: c.Name, Type: thrift.New(c.physicalType()), RepetitionType: thrift.New(format.Optional)}
	switch c.Kind {
	case String:
		leaf.ConvertedType = thrift.New(deprecated.UTF8)
		leaf.LogicalType.Value = &format.StringType{}
	case Uint64:
		leaf.ConvertedType = thrift.New(deprecated.Uint64)
		leaf.LogicalType.Value = &format.IntType{BitWidth: 64}
	}
	if !c.List {
		return []format.SchemaElement{leaf}
	}
	leaf.Name, leaf.RepetitionType = "element", thrift.New(format.Required)
	one := thrift.New[int32](1)
	return []format.SchemaElement{
		{
			Name: c.Name, RepetitionType: thrift.New(format.Optional), NumChildren: one,
			ConvertedType: thrift.New(deprecated.List), LogicalType: format.LogicalType{Value: &format.ListType{}},
		},
		{Name: "list", RepetitionType: thrift.New(format.Repeated), NumChildren: one},
		leaf,
	}
}

func (c Column) path() (names []string) {
	for _, node := range c.schema() {
		names = append(names, node.Name)
	}
	return names
}

// A Writer writes one file. It holds only the footer.
type Writer struct {
	w      io.Writer
	offset int64
	footer format.FileMetaData
	// kept counts the groups that Undo leaves.
	kept int
}

// NewWriter starts a file. Its footer keeps the note, if there is one.
func NewWriter(w io.Writer, columns []Column, note string) (*Writer, error) {
	footer := format.FileMetaData{Version: 2, CreatedBy: createdBy}
	if note != "" {
		footer.KeyValueMetadata = []format.KeyValue{{Key: noteKey, Value: note}}
	}
	footer.Schema = append(footer.Schema, format.SchemaElement{Name: "schema", NumChildren: thrift.New(int32(len(columns)))})
	for _, c := range columns {
		footer.Schema = append(footer.Schema, c.schema()...)
		footer.ColumnOrders = append(footer.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
	}
	_, err := io.WriteString(w, magic)
	return &Writer{w: w, offset: int64(len(magic)), footer: footer}, err
}

// Write appends a row group.
func (w *Writer) Write(g *Group) error {
	if g.err != nil {
		return g.err
	}
	group := format.RowGroup{Columns: slices.Clone(g.chunks), NumRows: int64(g.rows), FileOffset: w.offset, TotalCompressedSize: int64(len(g.pages))}
	for i := range group.Columns {
		chunk := &group.Columns[i].MetaData
		chunk.DataPageOffset += w.offset
		if chunk.Type == format.ByteArray {
			chunk.DictionaryPageOffset += w.offset
		}
		group.TotalByteSize += chunk.TotalUncompressedSize
	}
	w.footer.RowGroups = append(w.footer.RowGroups, group)
	w.offset += int64(len(g.pages))
	_, err := w.w.Write(g.pages)
	return err
}

// Keep puts the groups so far out of Undo's reach.
func (w *Writer) Keep() { w.kept = len(w.footer.RowGroups) }

// Undo drops the other groups. Their bytes stay in the file, but no reader is led to them.
func (w *Writer) Undo() { w.footer.RowGroups = w.footer.RowGroups[:w.kept] }

// Close writes the footer.
func (w *Writer) Close() error {
	for _, group := range w.footer.RowGroups {
		w.footer.NumRows += group.NumRows
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &w.footer)
	if err != nil {
		return err
	}
	footer = binary.LittleEndian.AppendUint32(footer, uint32(len(footer)))
	_, err = w.w.Write(append(footer, magic...))
	return err
}
