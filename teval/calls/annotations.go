package calls

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/teval/scan"
)

// An annotation is what one event says of its program, be it a marker or of a type that has a role.
type annotation struct {
	role     store.Role
	name     string
	duration int64
	value    value
	// key pairs the ends of an async span. Spans with the same one nest, or else end in the order that they began.
	key   asyncKey
	nests bool
	// closes is the name of the span that an end is for, if it says.
	closes string
	// misread is set for a marker that looks like an annotation, and lacks a part of one.
	misread bool
}

type asyncKey struct{ pid, track, name, cookie string }

// A value is a counter's. whole is exact where a float64 would not be.
type value struct {
	whole int64
	exact float64
}

func parseValue(text string) (value, bool) {
	text = strings.TrimSpace(text)
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return value{whole, float64(whole)}, true
	}
	exact, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return value{}, false
	}
	return valueOf(exact)
}

func valueOf(exact float64) (value, bool) {
	return value{int64(math.Round(exact)), exact}, math.Abs(exact) < math.MaxInt64
}

// withRoles returns the types that have events and one of some roles.
func (c *Calls) withRoles(roles ...store.Role) (types []*model.Type) {
	for _, typ := range c.trace.Types() {
		if typ.Count() > 0 && slices.Contains(roles, typ.Role()) {
			types = append(types, typ)
		}
	}
	return types
}

// annotations reads markers, and the events of some roles.
type annotations struct {
	types                                   []*model.Type
	buf, name, duration, cookie, value, run scan.Field
}

func (c *Calls) annotations(roles ...store.Role) *annotations {
	markers, typed := scan.Types(c.trace, "print"), c.withRoles(roles...)
	markers = slices.DeleteFunc(markers, func(t *model.Type) bool { return t.Role() != store.NoRole })
	field := func(name string) scan.Field { return scan.FieldOf(typed, store.RolePrefix+name, name) }
	return &annotations{
		types: slices.Concat(markers, typed), buf: scan.FieldOf(markers, "buf"),
		name: field("name"), duration: field("duration_ns"), cookie: field("cookie"), value: field("value"),
		run: scan.FieldOf(typed, store.RolePrefix+"run"),
	}
}

func (r *annotations) of(e model.Event) annotation {
	a := annotation{role: e.Type().Role()}
	if a.role == store.NoRole {
		return parseMarker(r.buf.Text(e))
	}
	a.name = e.Type().Name()
	if r.name.Of(e) != nil {
		a.name = r.name.Text(e)
		a.closes = a.name
	}
	switch a.role {
	case store.Slice:
		a.duration, _ = r.duration.Int(e)
	case store.AsyncBegin, store.AsyncEnd:
		a.key, a.nests = asyncKey{cookie: r.cookie.Text(e)}, true
	case store.Counter:
		var isNumber bool
		if a.value, isNumber = parseValue(r.value.Text(e)); !isNumber {
			return annotation{}
		}
	}
	return a
}
