package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers says which of our folders each may import. The first that holds a package is its layer.
var layers = []struct {
	folder  string
	imports []string
}{
	{"ui", []string{"ui", "readers", "teval", "model", "internal"}},
	{"readers/internal/cmd", []string{"readers", "internal"}},
	{"readers", []string{"readers", "model", "internal"}},
	{engine + "sheet", []string{"internal"}},
	{engine + "query", engineAnd("sheet")},
	{engine + "calls", engineAnd("query", "sheet")},
	{engine + "delays", engineAnd()},
	{engine + "tables", engineAnd("calls", "delays", "query", "sheet")},
	{engine + "diagnose", engineAnd("tables", "calls", "delays", "query", "sheet")},
	{engine + "findings", engineAnd("diagnose", "tables", "calls", "delays", "query", "sheet")},
	{"teval/analysis", []string{"teval", "model", "internal"}},
	{"teval", nil},
	{"model", []string{"internal"}},
	{"internal/tracetest", []string{"teval", "model", "internal"}}, // only tests use it
	{"internal/schedule", []string{"internal", "model"}},
	{"internal/scan", []string{"internal", "model"}},
	{"internal/greatest", []string{"teval"}},
	{"internal", []string{"internal"}},
	{".", []string{"ui"}},
}

const engine = "teval/analysis/internal/"

// engineAnd lists what every part of the engine may import, and some of its other parts.
func engineAnd(parts ...string) []string {
	folders := []string{"teval", "model", "internal"}
	for _, part := range parts {
		folders = append(folders, engine+part)
	}
	return folders
}

// aboveModel lists the packages of the root internal folder that read a trace. All its others lie below model.
var aboveModel = []string{"internal/scan", "internal/schedule", "internal/tracetest"}

// holds reports whether a layer that may import a folder may import a package of it.
func holds(folder, pkg, importer string) bool {
	switch {
	case folder == "teval" && within(importer, strings.TrimSuffix(engine, "/")):
		return pkg == "teval"
	case slices.Contains(aboveModel, pkg) && !slices.Contains(aboveModel, importer):
		return within(pkg, folder) && !within(importer, "model") && !within(importer, "internal")
	}
	return within(pkg, folder)
}

func within(pkg, folder string) bool { return strings.HasPrefix(pkg+"/", folder+"/") }

func mayImport(pkg, imported string) bool {
	ours, isOurs := strings.CutPrefix(imported, "tracetui/")
	switch {
	case within(imported, "net"):
		// It only parses and prints addresses.
		return imported == "net/netip"
	case within(imported, "github.com/charmbracelet"), within(imported, "charm.land"):
		return within(pkg, "ui")
	case !isOurs:
		return imported != "C"
	}
	for _, layer := range layers {
		if within(pkg, layer.folder) {
			return slices.ContainsFunc(layer.imports, func(folder string) bool { return holds(folder, ours, pkg) })
		}
	}
	return false
}

// Files for every system are read, whatever their build tags. Tests may import what they like.
func TestImportsGoOneWay(t *testing.T) {
	checked := 0
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && (entry.Name()[0] == '.' || entry.Name() == "testdata") {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if checked++; !mayImport(path.Dir(filepath.ToSlash(name)), imported) {
				t.Errorf("%s must not import %s", name, imported)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("%d imports were checked: %v", checked, err)
	}
}

func TestWrongImportsAreRefused(t *testing.T) {
	for _, wrong := range [][2]string{
		{"teval", "tracetui/internal/units"}, {"teval/analysis", "tracetui/readers"}, {"readers/perf", "tracetui/teval"},
		{"model", "tracetui/readers"}, {"internal/store", "tracetui/teval/analysis"}, {"internal/units", "tracetui/ui"},
		{engine + "query", "tracetui/" + engine + "tables"}, {"model", "tracetui/internal/scan"}, {"internal/units", "tracetui/model"},
		{"model", "github.com/charmbracelet/lipgloss"}, {"ui", "net"}, {"readers", "net/http"}, {"unlisted", "tracetui/model"},
	} {
		if mayImport(wrong[0], wrong[1]) {
			t.Errorf("%s may import %s", wrong[0], wrong[1])
		}
	}
}
