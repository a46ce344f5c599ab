package tracejson

import "github.com/go-json-experiment/json/jsontext"

// maxAsyncDepth bounds the slices of one cookie that are remembered, and so the search for a name among them.
const maxAsyncDepth = 64

// cookie returns what an async slice's two ends share: the id, within its process if it is local, its scope and its category.
func (l *loader) cookie(e *entry) []byte {
	cookie := append(l.scratch[:0], e.values[idMember]...)
	l.objects.each(e.values[id2Member], func(reach []byte, id jsontext.Value) {
		cookie = appendPlain(cookie[:0], id)
		if string(reach) == "local" {
			cookie = append(append(cookie, '@'), e.values[pidMember]...)
		}
	})
	for _, m := range [...]member{scopeMember, categoryMember} {
		if len(e.values[m]) > 0 {
			cookie = append(append(cookie, '/'), e.values[m]...)
		}
	}
	l.scratch = cookie
	return cookie
}

func (l *loader) beginAsync(cookie, name []byte) {
	open := l.open[string(cookie)]
	if len(open) == maxAsyncDepth {
		return
	}
	l.open[string(cookie)] = append(open, string(name))
	l.nowOpen++
	if l.nowOpen > l.mostOpen {
		l.mostOpen = l.nowOpen
		l.held += int64(mapEntryBytes + len(cookie) + len(name))
	}
}

// endAsync returns the name of the slice that ends. An end need not give it, and then means the innermost.
func (l *loader) endAsync(cookie, name []byte) []byte {
	open := l.open[string(cookie)]
	for i := len(open) - 1; i >= 0; i-- {
		if len(name) > 0 && open[i] != string(name) {
			continue
		}
		l.name = append(l.name[:0], open[i]...)
		l.nowOpen--
		if len(open) == 1 {
			delete(l.open, string(cookie))
		} else {
			l.open[string(cookie)] = append(open[:i], open[i+1:]...)
		}
		return l.name
	}
	return name
}
