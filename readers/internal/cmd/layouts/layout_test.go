package main

import (
	"strings"
	"testing"

	"tracetui/readers/internal/tracefmt"
)

const fields = `name: e
ID: 1
format:
	field:dev_t dev;	offset:8;	size:4;	signed:0;
	field:int error;	offset:12;	size:4;	signed:1;
	field:void * ip;	offset:16;	size:8;	signed:0;
	field:__data_loc char[] name;	offset:24;	size:4;	signed:0;
	field:bool start;	offset:28;	size:1;	signed:0;

print fmt: `

func TestLayoutOf(t *testing.T) {
	for printFmt, want := range map[string]string{
		`"error=%d ip=%p name=%s", REC->error, REC->ip, __get_str(name)`:                 "",
		`"%s, err=%d", __get_str(name), REC->error`:                                      "{name}, err={error:d}",
		`"at=%d.%d n=%d", REC->error, REC->dev, (u8)REC->error`:                          "",
		`"code 0x%x%s", REC->error, REC->start ? " (new)" : ""`:                          "code {error:x}{start}",
		`"error=%x", REC->error`:                                                         "error={error:x}",
		`"dev %d,%d mode 0%o", ((REC->dev) >> 20), (REC->dev & 0xfffff), REC->error`:     "dev {dev:dev} mode {error:o}",
		`"%pS at 0x%x ofs %d (%d)\n", REC->ip, REC->dev, REC->error * 2, REC->error + 1`: "{ip:symbol} at {dev:x} ofs {ofs:d} ({_:d})",
		`"%s[%u] %s", __get_str(name), REC->error, REC->start ? "begin" : "end"`:         "{name}[{error:d}] {start:=begin}",
		`"flags %c%c", REC->error & 1 ? 'a' : '-', REC->error & 2 ? 'b' : '-'`:           "flags {flags}",
	} {
		if got := layoutOf(tracefmt.ParseFormat("s", fields+printFmt)); got != want {
			t.Errorf("%s gives %q, want %q", printFmt, got, want)
		}
	}
}

func TestKernelsThatDisagree(t *testing.T) {
	all := catalog{}
	for _, layout := range []string{"ino {ino:x} at {at:x}", "ino {ino:d} at {at:x}", "ino {ino:d} at {at:x} len {len:d}"} {
		all.add(event{"fs", "e"}, layout)
	}
	var got strings.Builder
	if err := all.write(&got); err != nil || got.String() != "fs\te\tino {ino:d} at {at:x} len {len:d}\nfs\te\tino {ino:w} at {at:x}\n" {
		t.Errorf("got %q, %v", got.String(), err)
	}
}
