package cli

import (
	"encoding/xml"
	"fmt"
	"html"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tracetui/internal/corpus"
)

// A shape is a rectangle of a picture, with its tip.
type shape struct {
	Tip  string `xml:"title"`
	Rect struct {
		Class  string  `xml:"class,attr"`
		X      float64 `xml:"x,attr"`
		Y      float64 `xml:"y,attr"`
		Width  float64 `xml:"width,attr"`
		Height float64 `xml:"height,attr"`
	} `xml:"rect"`
}

func shapesOf(t *testing.T, args ...string) []shape {
	t.Helper()
	var picture struct {
		Shapes []shape `xml:"g>g"`
	}
	must(t, xml.Unmarshal([]byte(output(t, append(args, "--format", "svg")...)), &picture))
	return picture.Shapes
}

func shapeNamed(t *testing.T, shapes []shape, name string) shape {
	t.Helper()
	i := slices.IndexFunc(shapes, func(s shape) bool { return strings.HasPrefix(s.Tip, name+":") })
	if i < 0 {
		t.Fatalf("there is no %q among %+v", name, shapes)
	}
	return shapes[i]
}

// markers is ftrace text in which a thread writes a marker every so many microseconds.
func markers(comm string, step int, texts ...string) []byte {
	trace := []byte("# tracer: nop\n")
	for i, text := range texts {
		trace = fmt.Appendf(trace, "%s-7 [000] %d.%06d: tracing_mark_write: %s\n", comm, 1+i*step/1e6, i*step%1e6, text)
	}
	return trace
}

func TestAFlameGraphIsToScale(t *testing.T) {
	shapes := shapesOf(t, "table", file(t, "a.txt", markers("t", 100, "B|7|outer", "B|7|inner", "E|7", "text", "E|7")), "spans")
	outer, inner := shapeNamed(t, shapes, "outer"), shapeNamed(t, shapes, "inner")
	if math.Abs(inner.Rect.Width/outer.Rect.Width-0.25) > 0.002 || inner.Rect.Y <= outer.Rect.Y || outer.Tip != "outer: 400 µs (100.00%), self 300 µs (75.00%)" {
		t.Errorf("%+v", shapes)
	}
}

func TestATableWithNoStacksIsDrawnAsAHistogram(t *testing.T) {
	_, buckets := csvOf(t, line("table SHOP wakeup --show histogram")...)
	buckets = slices.DeleteFunc(buckets, func(row []string) bool { return row[2] == "0" })
	shapes := shapesOf(t, line("table SHOP wakeup")...)
	if len(shapes) != len(buckets) {
		t.Fatalf("%d columns for %d buckets", len(shapes), len(buckets))
	}
	perInstance := shapes[0].Rect.Height / float64(number(t, buckets[0][2]))
	for i, s := range shapes {
		if want := max(perInstance*float64(number(t, buckets[i][2])), 2); math.Abs(s.Rect.Height-want) > 0.2 || !strings.Contains(s.Tip, ": "+buckets[i][2]+" (") {
			t.Errorf("%+v stands for %v", s, buckets[i])
		}
	}
	if twice := shapesOf(t, line("table SHOP SHOP wakeup")...); len(twice) != len(shapes) {
		t.Errorf("two traces gave %+v", twice)
	}
	if empty := shapesOf(t, line("table SHOP wakeup --filter pid==-5")...); empty != nil {
		t.Errorf("no instances gave %+v", empty)
	}
}

func TestAFormatRefusesWhatItCannotHold(t *testing.T) {
	for command, why := range map[string]string{
		"SHOP --format svg": "flame graph or the histogram", "table SHOP wakeup --show instances --format svg": "flame graph or the histogram",
		"table SHOP LOST wakeup --format chrome": "one trace", "records PERF --format html": "records cannot", "records PERF --format chrome": "records cannot",
	} {
		run(line(command)...).refused(t, exitUsage, why)
	}
}

func TestEndingsPickFormats(t *testing.T) {
	for name, start := range map[string]string{
		"a.svg": "<?xml", "a.HTML": "<!DOCTYPE html>", "a.parquet": "PAR1", "a.trace.json": `{"displayTimeUnit"`, "a.json": "[", "a.xlsx": "wakeup: ", "a": "wakeup: ",
	} {
		path := filepath.Join(t.TempDir(), name)
		o := run("table", shop, "wakeup", "-o", path)
		if written := corpus.Read(t, path); !strings.HasPrefix(string(written), start) || strings.Contains(o.stderr, "ending .xlsx") != (name == "a.xlsx") {
			t.Errorf("%s starts with %.20q, after the warnings %q", name, written, o.stderr)
		}
	}
	if o := run("table", shop, "wakeup", "--format", "csv", "-o", filepath.Join(t.TempDir(), "a.xlsx")); o.stderr != "" {
		t.Error(o.stderr)
	}
}

var commandInPage = regexp.MustCompile(`<code>tracetui (.*?) --open</code>`)

func TestThePageOfATrace(t *testing.T) {
	page := output(t, shop, "--format", "html")
	for _, want := range []string{"audio (RT 50) waited 12.0 ms", "<title>hog, ", `<a href="#wakeup">`, `<section id="wakeup">`, "<h3>Histogram", "<h3>Flame graph", "<title>query: "} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	commands := commandInPage.FindAllStringSubmatch(page, -1)
	if len(commands) < 20 {
		t.Errorf("the page has %d commands", len(commands))
	}
	word := regexp.MustCompile(`'[^']*'|\S+`)
	for _, command := range commands {
		args := word.FindAllString(html.UnescapeString(command[1]), -1)
		for i := range args {
			args[i] = strings.Trim(args[i], "'")
		}
		output(t, args...)
	}
}

func TestEveryViewHasAPage(t *testing.T) {
	for command, want := range map[string]string{
		"info LOST": "3,951 events lost", "table SHOP": "woken until on a CPU", "events SHOP": "first 1,000 of 23,029 rows", "events SHOP --limit 1001": "</table>",
		"timeline SHOP --task audio --cpu 1": ">CPU 1</text>", "table SHOP spans --show path": ">backup 194</text>", "table SHOP wakeup --show heatmap": "</table>",
		"FLOW": "<title>build_dir: ", "TSC": "ticks", "SHOP --baseline FLOW": "compared with", "SHOP --baseline LOST": ">baseline</text>",
		"findings SHOP": ">hog 193</text>", "findings SHOP --filter pid==-5": "No finding passes",
		"events SHOP --filter id==59":                   "<td>execve(",
		"table SHOP SHOP wakeup --show histogram":       "1,882 instances",
		"table SHOP wakeup --by bucket(start_ts,100ms)": `<pre class="chart">`, "table SHOP wakeup --show explain": `class="bar" style`,
	} {
		if page := output(t, line(command+" --format html")...); !strings.Contains(page, want) || strings.Contains(page, " of 1,001 rows") {
			t.Errorf("%s lacks %q", command, want)
		}
	}
}

const (
	hostileThread = `<img/src=x>"'&`
	hostileSpan   = "</title></text></svg><script>document.title='run'</script>]]>\x1b\xff\uFFFE"
)

// hostileTrace has a thread that is woken many times, and once waits long enough for a finding.
func hostileTrace(t *testing.T) string {
	trace := []byte("# tracer: nop\n")
	add := func(comm string, pid, microseconds int, event string) {
		trace = fmt.Appendf(trace, "%s-%d [000] 1.%06d: %s\n", comm, pid, microseconds, event)
	}
	const change = "sched_switch: prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s ==> next_comm=%s next_pid=%d next_prio=%d"
	for i, now := 0, 0; i < 100; i, now = i+1, now+1000 {
		add("hog", 8, now, "sched_waking: comm="+hostileThread+" pid=7 prio=10 target_cpu=000")
		if i == 50 {
			now += 50_000
		}
		add("hog", 8, now+5, fmt.Sprintf(change, "hog", 8, 120, "R", hostileThread, 7, 10))
		add(hostileThread, 7, now+10, "tracing_mark_write: B|7|"+hostileSpan)
		add(hostileThread, 7, now+20, "tracing_mark_write: E|7")
		add(hostileThread, 7, now+30, fmt.Sprintf(change, hostileThread, 7, 10, "S", "hog", 8, 120))
	}
	return file(t, "a&b'.txt", trace)
}

var tag = regexp.MustCompile(`<([a-zA-Z][a-zA-Z0-9]*)`)

func checkInert(t *testing.T, page string) {
	t.Helper()
	ours := strings.Fields("html head meta title style body header h1 h2 h3 p nav a section article figure svg g rect text path div table thead tbody tr th td pre code footer")
	for _, found := range tag.FindAllStringSubmatch(page, -1) {
		if !slices.Contains(ours, found[1]) {
			t.Fatalf("the page has a <%s>", found[1])
		}
	}
	if outside := regexp.MustCompile(`href="[^#]|url\(|@import|https?:|\x1b`).FindString(page); outside != "" {
		t.Errorf("the page has %q", outside)
	}
	plain := html.UnescapeString(page)
	for _, want := range []string{"<td>" + hostileThread + "</td>", ">" + hostileThread + " 7</text>", "<title></title></text></svg><script>"} {
		if !strings.Contains(plain, want) {
			t.Errorf("the page does not show %q", want)
		}
	}
}

func TestTraceTextStaysTextInPictures(t *testing.T) {
	trace := hostileTrace(t)
	checkInert(t, output(t, trace, "--format", "html"))
	shapeNamed(t, shapesOf(t, "table", trace, "spans"), `</title></text></svg><script>document.title='run'</script>]]>\x1b\xff\ufffe`)
}

func TestTraceTextStaysTextInChromium(t *testing.T) {
	if _, err := exec.LookPath("chromium"); err != nil || testing.Short() {
		t.Skip("chromium is not installed, or there is no time for it")
	}
	// The policy is a second line of defence, and would hide a breach of the first.
	page := strings.Replace(output(t, hostileTrace(t), "--format", "html"), "Content-Security-Policy", "none", 1)
	args := []string{"--headless", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + t.TempDir(), "--dump-dom"}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it will not start as root otherwise
	}
	chromium := exec.CommandContext(t.Context(), "chromium", append(args, "file://"+file(t, "a.html", []byte(page)))...)
	chromium.Stderr = io.Discard
	document, err := chromium.Output()
	must(t, err)
	checkInert(t, string(document))
}
