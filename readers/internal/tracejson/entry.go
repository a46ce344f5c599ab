package tracejson

// maxPairs is more arguments than fit in the text of an event.
const maxPairs = 1 << 15

// A member is one of the parts of an entry that are read.
type member uint8

const (
	phaseMember member = iota
	nameMember
	categoryMember
	timeMember
	durationMember
	pidMember
	tidMember
	idMember
	scopeMember
	cpuMember
	weightMember
	frameMember
	stackMember
	parentMember
	members
)

// memberOf returns members for a name that is not read.
func memberOf(name []byte) member {
	switch string(name) {
	case "ph":
		return phaseMember
	case "name":
		return nameMember
	case "cat", "category":
		return categoryMember
	case "ts":
		return timeMember
	case "dur":
		return durationMember
	case "pid":
		return pidMember
	case "tid":
		return tidMember
	case "id":
		return idMember
	case "scope":
		return scopeMember
	case "cpu":
		return cpuMember
	case "weight":
		return weightMember
	case "sf":
		return frameMember
	case "stack":
		return stackMember
	case "parent":
		return parentMember
	}
	return members
}

// An entry is an event, a sample or a stack frame. It lies in the window, and is valid until the next.
type entry struct {
	number int // from 1
	// values holds strings without their quotes, and all else as it was written. Writers differ in which they use for a number.
	values    [members][]byte
	args, id2 []pair
	empty     bool
}

func (e *entry) parse(p *parser) {
	e.values, e.args, e.id2, e.empty = [members][]byte{}, e.args[:0], e.id2[:0], true
	for p.expect('{'); p.more('}', e.empty); e.empty = false {
		switch name := p.name(); string(name) {
		case "args":
			e.args = p.appendPairs(e.args)
		case "id2":
			e.id2 = p.appendPairs(e.id2)
		default:
			if m, v := memberOf(name), p.value(0); m < members && !v.isNull() {
				e.values[m] = v.text
			}
		}
	}
}

// phase returns 0 unless the entry has one.
func (e *entry) phase() byte {
	if phase := e.values[phaseMember]; len(phase) == 1 {
		return phase[0]
	}
	return 0
}

// appendCookie gives what an async slice's two ends share: the id, within its process if it is local, its scope and its category.
func (e *entry) appendCookie(cookie []byte) []byte {
	switch {
	case len(e.id2) == 0:
		cookie = append(cookie, e.values[idMember]...)
	case string(e.id2[0].name) == "local":
		cookie = append(append(append(cookie, e.id2[0].text...), '@'), e.values[pidMember]...)
	default:
		cookie = append(cookie, e.id2[0].text...)
	}
	for _, m := range [...]member{scopeMember, categoryMember} {
		if len(e.values[m]) > 0 {
			cookie = append(append(cookie, '/'), e.values[m]...)
		}
	}
	return cookie
}
