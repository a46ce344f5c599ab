// Package page lays a report out as one HTML file, which has no script and loads nothing.
package page

import (
	"bufio"
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"iter"

	"tracetui/ui/internal/export/svg"
	"tracetui/ui/internal/text"
)

// A Page is a whole file. All its texts may come from a trace.
type Page struct {
	Title    string
	Lines    []string
	Warnings []string
	Sections []Section
}

// A Section is a heading and the blocks under it.
type Section struct {
	// ID is what a Cell links to. The sections that have one are listed at the top.
	ID, Title string
	Blocks    []Block
}

// A Block shows one view. Each of its parts may be missing.
type Block struct {
	Title string
	// Lead is the sentence that matters most.
	Lead     string
	Lines    []string
	Warnings []string
	Picture  *svg.Picture
	// Chart is lines whose characters must stay in their columns.
	Chart   []string
	Table   *Table
	Closing []string
	// Command reopens the view.
	Command string
}

// A Table has its rows made as they are written.
type Table struct {
	Head []Cell
	Rows iter.Seq[[]Cell]
}

// A Cell is a text, or a number as people read it.
type Cell struct {
	Text     string
	IsNumber bool
	Link     string // the ID of a section
	// Bar, if it is above 0, is drawn as that share of a full bar.
	Bar float64
}

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
)

// Write writes the page.
func (p *Page) Write(w io.Writer) error {
	t, err := template.New("page").Funcs(template.FuncMap{
		"pixels": func(share float64) int { return 1 + int(min(share, 1)*240) },
		"safe":   text.Safe,
		"style":  func() template.CSS { return template.CSS(svg.Style + style) },
		// A picture escapes its own texts.
		"picture": func(p *svg.Picture) template.HTML { return template.HTML(p.Markup()) },
	}).Parse(layout)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(w)
	return cmp.Or(t.Execute(buffered, p), buffered.Flush())
}
