package view

import (
	"strings"

	"tracetui/internal/units"
	"tracetui/model"
)

// asCall words an event of function_graph as a line of code, and leaves the text of any other as it is.
func asCall(e model.Event, text string, clock units.Clock) string {
	typ := e.Type()
	enters := typ.Name() == "funcgraph_entry" || typ.Name() == "fgraph_retaddr_entry"
	if !enters && typ.Name() != "funcgraph_exit" {
		return text
	}
	name, _ := typ.Field("func").Text(e)
	depth, _ := typ.Field("depth").Int(e)
	// The kernel's own text may have arguments and a return value.
	_, printed, isPrinted := strings.Cut(text, "|")
	printed, remark, _ := strings.Cut(strings.TrimSpace(printed), "/*")
	if enters && isPrinted {
		return indent(int(depth)) + strings.TrimRight(printed, ";{ ") + " {"
	}
	if enters {
		return indent(int(depth)) + name + "() {"
	}
	words := indent(int(depth)) + "}"
	if name != "" {
		words += " " + name
	}
	if value, has := typ.Field("retval").Text(e); has {
		words += " = " + value
	} else if _, value, has := strings.Cut(remark, "="); has {
		words += " = " + strings.Trim(value, " */")
	}
	from, hasFrom := typ.Field("calltime").Int(e)
	if to, hasTo := typ.Field("rettime").Int(e); hasFrom && hasTo && !clock.Ticks {
		words += ", " + clock.Duration(to-from)
	}
	return words
}
