// Command layouts writes the table by which the reader of ftrace text finds the fields of the kernel's events.
//
//	go run ./readers/internal/cmd/layouts EVENTS... > readers/internal/ftracetext/catalog.tsv
//
// Each argument is the events folder of a kernel's tracefs, or a copy. A line of the table has a system,
// the names of some of its events and, unless their text is just name=value pairs, their layout.
package main

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tracetui/readers/internal/tracefmt"
)

type event struct{ system, name string }

// A catalog has the layouts of each event. An empty one stands for pairs.
type catalog map[event][]string

func main() {
	all := catalog{}
	for _, folder := range os.Args[1:] {
		if err := all.read(folder); err != nil {
			log.Fatal(err)
		}
	}
	if err := all.write(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func (c catalog) read(folder string) error {
	paths, err := filepath.Glob(filepath.Join(folder, "*", "*", "format"))
	if err != nil {
		return err
	}
	for _, path := range paths {
		system := filepath.Base(filepath.Dir(filepath.Dir(path)))
		// The kernel prints these by code of their own.
		if system == "ftrace" || system == "syscalls" {
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		format, program := tracefmt.ParseFormat(system, string(text))
		c.add(event{system, format.Name}, layoutOf(format, program))
	}
	return nil
}

var numberClass = regexp.MustCompile(`:[dxow]\}`)

// add leaves the base of a number open where kernels print the same words around different ones.
func (c catalog) add(e event, layout string) {
	classless := func(layout string) string { return numberClass.ReplaceAllString(layout, ":w}") }
	i := slices.IndexFunc(c[e], func(other string) bool { return classless(other) == classless(layout) })
	if i < 0 {
		c[e] = append(c[e], layout)
		return
	}
	classes := numberClass.FindAllString(layout, -1)
	c[e][i] = numberClass.ReplaceAllStringFunc(c[e][i], func(class string) string {
		other := classes[0]
		if classes = classes[1:]; class != other {
			return ":w}"
		}
		return class
	})
}

// write puts the longer of an event's layouts first, as the shorter may be its start.
func (c catalog) write(w io.Writer) error {
	type row struct{ system, layout string }
	names := map[row][]string{}
	for e, layouts := range c {
		for _, layout := range layouts {
			if layout != "" || len(layouts) == 1 {
				names[row{e.system, layout}] = append(names[row{e.system, layout}], e.name)
			}
		}
	}
	for _, r := range slices.SortedFunc(maps.Keys(names), func(x, y row) int {
		return cmp.Or(cmp.Compare(x.system, y.system), len(y.layout)-len(x.layout), cmp.Compare(x.layout, y.layout))
	}) {
		slices.Sort(names[r])
		line := r.system + "\t" + strings.Join(names[r], " ") + "\t" + r.layout
		if _, err := fmt.Fprintln(w, strings.TrimSuffix(line, "\t")); err != nil {
			return err
		}
	}
	return nil
}
