package cli

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tracetui/internal/corpus"
)

const (
	runs = "select comm, duration_ns from 'DIR/tables/runtime/*.parquet' order by 1"
	// conflicts lists the columns that have several types in one subfolder, on which Spark's mergeSchema fails.
	conflicts = `select parse_path(file_name)[-2], name from parquet_schema('DIR/*/*/*.parquet') where name not in ('element', 'list', 'schema')
		group by all having count(distinct concat_ws(' ', type, converted_type)) > 1 union all select 'none', null`
	twoEvents = "app 7 [000] 1.000001: 1000 cycles: 4005d0 work+0x10 (/app)\napp 7 [000] 1.000002: 3000 cycles: 4005d0 work+0x10 (/app)\n" +
		"app 7 [000] 1.000003: 1 page-faults: 4006d0 touch+0x10 (/app)\n"
)

func TestDifferentTracesNeverReplaceOrMerge(t *testing.T) {
	dir := t.TempDir()
	// All have the same times, and as many events.
	for _, comm := range []string{"a", "b"} {
		pipeIn(t, oneRun(comm, 10, "x"))
		output(t, "export", "-", "-o", dir)
	}
	for _, comm := range []string{"c", "d"} {
		t.Chdir(filepath.Dir(file(t, "trace.txt", oneRun(comm, 10, "x"))))
		output(t, "export", "trace.txt", "-o", dir)
	}
	must(t, os.WriteFile("trace.txt", oneRun("e", 10, "x"), 0o600))
	output(t, "export", "trace.txt", "-o", dir)
	wantRows(t, duck(t, dir, "select comm, regexp_replace(trace, '#[0-9a-f]{12}$', '#hash') from 'DIR/tables/runtime/*.parquet' order by 1"),
		"a,-", "b,-#hash", "c,trace.txt", "d,trace.txt#hash", "e,trace.txt#hash")
	wantRows(t, duck(t, dir, "select count(distinct trace) from 'DIR/tables/runtime/*.parquet'"), "5")
}

func TestATraceIsInTheFolderOnce(t *testing.T) {
	// The second is longer than what is held of a pipe.
	for _, data := range [][]byte{corpus.Read(t, tsc), append(oneRun("a", 10, "x"), bytes.Repeat([]byte("# a remark\n"), 200_000)...)} {
		var packed bytes.Buffer
		zipper := gzip.NewWriter(&packed)
		_, err := zipper.Write(data)
		must(t, errors.Join(err, zipper.Close()))
		dir, first := t.TempDir(), file(t, "first", data)
		output(t, "export", first, "-o", dir)
		files := len(filesUnder(t, dir))
		pipeIn(t, data)
		output(t, "export", first, file(t, "copy", data), file(t, "packed.gz", packed.Bytes()), "-", "-o", dir)
		if now := filesUnder(t, dir); len(now) != files {
			t.Errorf("%d files became %q", files, now)
		}
		wantRows(t, duck(t, dir, "select distinct trace from read_parquet('DIR/**/*.parquet', union_by_name = true)"), first)
	}
}

func TestPartsOfATraceAddUp(t *testing.T) {
	trace := file(t, "a.txt", []byte("# tracer: nop\n"+
		"a-7 [000] 1.000000: x: n=1\na-7 [000] 2.000000: y: n=2\na-7 [000] 3.000000: x: n=3\na-7 [000] 4.000000: z: n=4\na-7 [000] 5.000000: x: n=5\n"))
	for parts, want := range map[string]string{
		"--load-to 2.5|--load-from 2.5":                "12345",
		"--load-to 3.0|--load-from 3.0":                "12345",
		"--load-from 4.0|--load-to 1.0":                "145",
		"--to 4.0|--from 2.0|--from 2.0":               "12345",
		"--from 2.0 --to 2.0|--from 4.0 --to 4.0|":     "12345",
		"|--from 2.0 --to 3.0|--load-events x":         "12345",
		"--to 2.0|--from 4.0|--from 1.5 --to 4.5":      "12345",
		"--load-events x|--load-events y":              "1235",
		"--load-events x|--load-events x,z":            "1345",
		"--load-from 3.0|--load-from 9.0":              "345",
		"--load-events x,y|--load-events x,z: refused": "1235",
	} {
		dir := t.TempDir()
		for part := range strings.SplitSeq(parts, "|") {
			flags, refused := strings.CutSuffix(part, ": refused")
			if args := append([]string{"export", trace, "-o", dir}, strings.Fields(flags)...); refused {
				run(args...).refused(t, exitFailure, "another part of this trace")
			} else {
				output(t, args...)
			}
		}
		got := duck(t, dir, `select string_agg(n, '' order by n), count(distinct trace), count(*) = (select count(*) from 'DIR/tables/counts/*.parquet') from 'DIR/events/*/*.parquet'`)
		if row := strings.Join(got[1], ","); row != want+",1,true" {
			t.Errorf("%s: got %s, want %s", parts, row, want)
		}
	}
}

func TestAProfileHasTheSamplesOfEveryEvent(t *testing.T) {
	dir := t.TempDir()
	output(t, "export", file(t, "a.txt", []byte(twoEvents)), "-o", dir)
	wantRows(t, duck(t, dir, "select event, count(*), sum(period) from 'DIR/tables/profile/*.parquet' group by 1 order by 1"), "cycles,2,4000", "page-faults,1,1")
}

// noteOf makes a trace of one event, which has the field v.
func noteOf(t *testing.T, microsecond int, v string) string {
	return file(t, "a.txt", fmt.Appendf(nil, "# tracer: nop\na-7 [000] 1.%06d: note: v=%s\n", microsecond, v))
}

func TestAColumnKeepsOneTypeAndEveryValue(t *testing.T) {
	for values, want := range map[string]string{
		"0x10 5":                "UBIGINT,16 5",
		"5 0x10":                "BIGINT,5 16",
		"5 0xffff888000000000":  "UBIGINT,5 18446612682070032384",
		"-5 0xffff888000000000": "VARCHAR,-5 18446612682070032384",
		"1 handled 2":           "VARCHAR,1 handled 2",
		"1 0.5 2":               "DOUBLE,1.0 0.5 2.0",
		"9007199254740993 0.5":  "VARCHAR,9007199254740993 0.5",
		"(nil) 7":               "VARCHAR,(nil) 7",
	} {
		dir := t.TempDir()
		for i, value := range strings.Fields(values) {
			output(t, "export", noteOf(t, i, value), "-o", dir)
		}
		wantRows(t, duck(t, dir, conflicts), "none,")
		wantRows(t, duck(t, dir, "select any_value(typeof(v)), string_agg(v, ' ' order by ts) from 'DIR/events/note/*.parquet'"), want)
	}
}

func TestNumbersThatBecomeTextAreKeptBesideIt(t *testing.T) {
	dir := t.TempDir()
	for i, value := range []string{"1", "handled", "0x10"} {
		output(t, "export", noteOf(t, i, value), "-o", dir)
	}
	wantRows(t, duck(t, dir, conflicts), "none,")
	wantRows(t, duck(t, dir, "select v, v_raw + 1 from read_parquet('DIR/events/note/*.parquet', union_by_name = true) order by ts"), "1,2", "handled,", "16,17")
}

func TestATraceThatCannotBePutInPlaceLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	output(t, "export", file(t, "a.txt", []byte(twoEvents)), "-o", dir)
	must(t, os.WriteFile(filepath.Join(dir, "tables", "spans"), nil, 0o600))
	before := len(filesUnder(t, dir))
	run("export", file(t, "b.txt", oneRun("b", 10, "x")), "-o", dir).refused(t, exitFailure, "spans")
	if now := filesUnder(t, dir); len(now) != before {
		t.Errorf("%d files became %q", before, now)
	}
}

func TestAFlagThatOneTraceCannotTakeLosesNoOther(t *testing.T) {
	dir := t.TempDir()
	o := run("export", tsc, file(t, "a.txt", oneRun("a", 10, "x")), "--to", "+1ms", "-o", dir)
	if o.status != exitFailure || !strings.Contains(o.stderr, "1 of 2 traces") {
		t.Errorf("status %d: %s", o.status, o.stderr)
	}
	wantRows(t, duck(t, dir, runs), "a,10000")
}

// firstVersion copies a folder that the first release wrote, and the traces in it. testdata/README.md says how it was made.
func firstVersion(t *testing.T) (dir string) {
	root := t.TempDir()
	must(t, os.CopyFS(root, os.DirFS(corpus.Shipped("folder-v1"))))
	t.Chdir(root)
	return filepath.Join(root, "fleet")
}

const notes = "select regexp_replace(trace, '#.*', '#hash'), common_comm, n from 'DIR/events/note/*.parquet' order by 2, 1"

func TestAFolderOfTheFirstVersionStaysWhole(t *testing.T) {
	dir := firstVersion(t)
	// This has the name and the times of two that are there.
	must(t, os.WriteFile("trace.txt", bytes.ReplaceAll(corpus.Read(t, "a/trace.txt"), []byte("one"), []byte("five")), 0o600))
	output(t, "export", "trace.txt", file(t, "b.txt", []byte(strings.ReplaceAll(twoEvents, "3000", "5000"))), "-o", dir)
	wantRows(t, duck(t, dir, conflicts), "none,")
	wantRows(t, duck(t, dir, notes), "trace.txt#hash,five,1", "cut.txt,four,4", "link.txt,one,1", "trace.txt,one,1", "-,three,3", "trace.txt,two,word")
	wantRows(t, duck(t, dir, "select event, sum(period) from 'DIR/tables/profile/*.parquet' group by 1 order by 1"), "cycles,6000", "page-faults,1", ",4000")
}

func TestATraceOfTheFirstVersionIsReplacedAndNotDoubled(t *testing.T) {
	dir := firstVersion(t)
	output(t, "export", "cut.txt", "--load-from", "1.000005", "-o", dir)
	wantRows(t, duck(t, dir, "select count(*) from 'DIR/tables/counts/*.parquet' where trace = 'cut.txt'"), "3")
	for range 2 {
		output(t, "export", "a/trace.txt", "b/trace.txt", "piped.txt", "cut.txt", "samples.txt", "-o", dir)
		wantRows(t, duck(t, dir, notes), "cut.txt,four,4", "link.txt,one,1", "-,three,3", "trace.txt,two,word")
		wantRows(t, duck(t, dir, runs), "four,10000", "one,10000", "three,10000", "two,10000")
		wantRows(t, duck(t, dir, "select event, sum(period) from 'DIR/tables/profile/*.parquet' group by 1 order by 1"), "cycles,4000", "page-faults,1")
	}
}
