package fleet

// Kernels and file formats give one field different types, and no rule could foresee them all: a number in one
// is a word in another. So the folder decides. A column keeps the type that it has there while that holds
// every value exactly. When it does not, all its files are rewritten with a type that does, at worst text.
// A field whose numbers become text is then like a decoded one, and keeps them in a second column.

import (
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"tracetui/ui/internal/export/parquet"
)

// A member is a file of a subfolder, as it will be after the change.
type member struct {
	*parquet.File
	path string
	// stored is its columns on the disk.
	stored []parquet.Column
}

// agreeOnColumns sees to it that a column has one type in its subfolder, and that all files of a table have the same columns.
func agreeOnColumns(ctx context.Context, c *change, p plan, all []string) error {
	var subfolders []string
	for _, draft := range c.drafted() {
		subfolders = append(subfolders, path.Dir(draft))
	}
	if p.upgrades {
		subfolders = slices.Compact(slices.Sorted(slices.Values(append(subfolders, all...))))
	}
	for _, subfolder := range subfolders {
		if err := agree(ctx, c, subfolder, p.file); err != nil {
			return err
		}
	}
	return nil
}

func agree(ctx context.Context, c *change, subfolder, ownFile string) error {
	names, err := list(c.folder, subfolder)
	if err != nil {
		return err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == ownFile || !strings.HasSuffix(name, ending) })
	own := open(c, subfolder, ownFile)
	isTable := path.Base(path.Dir(subfolder)) == Tables
	var common []parquet.Column
	changes := func(m member) bool { return !slices.Equal(m.columnsAmong(common, isTable), m.stored) }
	members, enough := sample(c, subfolder, names, own)
	common, err = commonColumns(slices.Concat(members, own))
	if err == nil && (!enough || slices.ContainsFunc(members, changes) || !isTable && keepNumbers(own, common)) {
		members = open(c, subfolder, names...)
		common, err = commonColumns(slices.Concat(members, own))
	}
	if err == nil && !isTable && keepNumbers(slices.Concat(members, own), common) {
		common, err = commonColumns(slices.Concat(members, own))
	}
	for _, m := range slices.Concat(members, own) {
		if err == nil && changes(m) {
			err = c.write(m.path, func(w io.Writer) error { return m.Rewrite(ctx, w, m.columnsAmong(common, isTable)) })
		}
	}
	return err
}

// keepNumbers gives a second column to the numbers that are to become text, and reports whether there are any.
func keepNumbers(members []member, common []parquet.Column) (kept bool) {
	for _, m := range members {
		for i, column := range m.stored {
			raw := column.Name + RawSuffix
			becomesText := column.Kind != parquet.String && common[parquet.Index(common, column.Name)].Kind == parquet.String
			if becomesText && !strings.HasSuffix(column.Name, RawSuffix) && parquet.Index(m.Columns, raw) < 0 {
				m.Duplicate(i, raw)
				kept = true
			}
		}
	}
	return kept
}

// open passes over the files that are going, and those that are not ours to change.
func open(c *change, subfolder string, names ...string) (members []member) {
	for _, name := range names {
		if file, err := parquet.Open(c.source(path.Join(subfolder, name))); err == nil {
			members = append(members, member{file, path.Join(subfolder, name), slices.Clone(file.Columns)})
		}
	}
	return members
}

// sample opens files until they have all the columns of the new one, so that an export need not read a footer
// for every trace of the folder. Each was made to agree with all the rest, unless it is of version 1.
func sample(c *change, subfolder string, names []string, own []member) (members []member, enough bool) {
	if own == nil {
		return nil, false
	}
	unseen := slices.Clone(own[0].Columns)
	for _, name := range names {
		if !fileName.MatchString(name) {
			continue
		}
		for _, m := range open(c, subfolder, name) {
			members = append(members, m)
			unseen = slices.DeleteFunc(unseen, func(column parquet.Column) bool { return parquet.Index(m.Columns, column.Name) >= 0 })
		}
		if len(unseen) == 0 {
			return members, true
		}
	}
	return nil, false
}

// commonColumns gives each column the first of its types that holds all its values. Text comes last.
func commonColumns(members []member) (common []parquet.Column, err error) {
	var candidates [][]parquet.Column
	for _, m := range members {
		for _, column := range m.Columns {
			i := parquet.Index(common, column.Name)
			if i < 0 {
				i = len(common)
				common, candidates = append(common, parquet.Column{Name: column.Name, Kind: parquet.String}), append(candidates, nil)
			}
			if column.Kind != parquet.String && !slices.ContainsFunc(candidates[i], column.SameType) {
				candidates[i] = append(candidates[i], column)
			}
		}
	}
	for i := range common {
		for _, candidate := range candidates[i] {
			fits, err := allFit(members, candidate)
			if err != nil {
				return nil, err
			}
			if fits {
				common[i] = candidate
				break
			}
		}
	}
	return common, nil
}

func allFit(members []member, column parquet.Column) (bool, error) {
	for _, m := range members {
		if fits, err := m.Fits(column); !fits || err != nil {
			return false, err
		}
	}
	return true, nil
}

// columnsAmong gives a file's columns their common types, and adds those that it lacks if it must have all.
func (m member) columnsAmong(common []parquet.Column, all bool) (columns []parquet.Column) {
	for _, own := range m.Columns {
		columns = append(columns, common[parquet.Index(common, own.Name)])
	}
	for _, column := range common {
		if all && parquet.Index(columns, column.Name) < 0 {
			columns = append(columns, column)
		}
	}
	return columns
}
