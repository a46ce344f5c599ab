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
	{"readers/internal/readtest", []string{"readers", "teval", "model", "internal"}}, // only tests use it
	{"readers/internal/cmd", []string{"readers", "internal"}},
	{"readers", []string{"readers", "model", "internal"}},
	{"teval/tracetest", []string{"teval", "model", "internal"}}, // only tests use it
	{"teval/analysis", below("analysis")},
	{"teval/findings", below("findings")},
	{"teval/account", below("account")},
	{"teval/tables", below("tables")},
	{"teval/calls", below("calls")},
	{"teval/query", below("query")},
	{"teval/sheet", below("sheet")},
	{"teval/kernel", below("kernel")},
	{"teval/scan", below("scan")},
	{"teval/internal", []string{library}},
	{"teval", nil},
	{"model", []string{"internal"}},
	{"internal", []string{"internal"}},
	{"scripts", []string{"internal"}},
	{".", []string{"ui"}},
}

// engine lists the packages under teval. Each may import only those after it.
var engine = []string{"analysis", "findings", "account", "tables", "calls", "query", "sheet", "kernel", "scan", "internal"}

// library stands for package teval without the packages under it.
const library = "teval."

// below lists what a package of the engine may import.
func below(part string) []string {
	folders := []string{library, "model", "internal"}
	for _, lower := range engine[slices.Index(engine, part)+1:] {
		folders = append(folders, "teval/"+lower)
	}
	return folders
}

func holds(folder, pkg string) bool {
	return within(pkg, folder) || folder == library && pkg == "teval"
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
			return slices.ContainsFunc(layer.imports, func(folder string) bool { return holds(folder, ours) })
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
		{"teval/query", "tracetui/teval/tables"}, {"model", "tracetui/teval/scan"}, {"internal/units", "tracetui/model"},
		{"model", "github.com/charmbracelet/lipgloss"}, {"ui", "net"}, {"readers", "net/http"}, {"unlisted", "tracetui/model"},
	} {
		if mayImport(wrong[0], wrong[1]) {
			t.Errorf("%s may import %s", wrong[0], wrong[1])
		}
	}
}
