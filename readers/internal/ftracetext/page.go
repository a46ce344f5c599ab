package ftracetext

import (
	"bytes"
	"errors"

	"tracetui/readers/internal/lines"
)

// A page picks the trace's lines out of systrace's HTML, most of which is a viewer.
type page struct {
	r       *reader
	block   block
	hadText bool
}

type block uint8

const (
	outside   block = iota
	opening         // a trace-data script whose content is not yet known
	textBlock       // a trace-data script of ftrace text
	variable        // the JavaScript string of older pages
)

const (
	stringStart = `var linuxPerfData = "`
	// madeUpEvent ends the string for the viewer's sake. It would make the trace start at boot.
	madeUpEvent = "dummy-0000  [000] 0.0: "
)

func (p *page) line() error {
	text := p.r.in.Text
	switch p.block {
	case outside:
		return p.open(lines.TrimLeft(text))
	case variable:
		return p.stringLine(text)
	}
	return p.script(text)
}

func (p *page) open(text []byte) error {
	switch {
	case hasPrefix(text, stringStart):
		p.block, p.hadText = variable, true
		return p.stringLine(text[len(stringStart):])
	case hasPrefix(text, `<script class="trace-data"`):
		p.block = opening
		_, text, _ = bytes.Cut(text, []byte(">"))
		return p.script(text)
	}
	return nil
}

// stringLine takes a line of the JavaScript string. It ends in `\n\`, unless an editor or a converter has dropped that.
func (p *page) stringLine(text []byte) error {
	text, continues := bytes.CutSuffix(text, []byte(`\`))
	if !continues {
		var closes bool
		text, closes = bytes.CutSuffix(lines.TrimRight(text), []byte(`";`))
		if hasPrefix(lines.TrimLeft(text), "</script>") {
			text, closes = nil, true
		}
		if closes {
			p.block, p.r.in.Unfinished = outside, false
		}
	}
	if hasPrefix(lines.TrimLeft(text), madeUpEvent) {
		return nil
	}
	return p.r.line(bytes.TrimSuffix(text, []byte(`\n`)))
}

func (p *page) script(text []byte) error {
	text, closes := bytes.CutSuffix(text, []byte("</script>"))
	if closes {
		text = lines.TrimRight(text)
	}
	if first := lines.TrimLeft(text); p.block == opening && (len(first) > 0 || p.r.in.TooLong) {
		// Other scripts hold JSON, a list of processes or a log.
		var h head
		if _, isEvent := p.r.heads.parse(text, &h); isHeader(first) || isEvent && first[0] != '{' {
			p.block, p.hadText = textBlock, true
		} else if !framingLine.Match(first) {
			p.block = outside
		}
	}
	isText := p.block == textBlock
	if closes {
		p.block, p.r.in.Unfinished = outside, false
	}
	if isText {
		return p.r.line(text)
	}
	return nil
}

func (p *page) finish() error {
	if !p.hadText {
		return errors.New("this systrace page holds no ftrace text")
	}
	if p.block == textBlock || p.block == variable {
		p.r.b.Warn("the page ends inside its trace; what followed is lost")
	}
	return nil
}
