//go:build !windows

package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tracetui/internal/corpus"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	ourCommand  = regexp.MustCompile(`^\$ (?:tracetui|go run \.) (.*?)(?:# exit (\d+))?$`)
	link        = regexp.MustCompile(`\]\(([^)\s#]*)(?:#([^)\s]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func pages(t *testing.T) (paths []string) {
	for _, pattern := range []string{"*.md", "docs/*.md", "testdata/*.md"} {
		found, err := filepath.Glob(pattern)
		if err != nil {
			t.Fatal(err)
		}
		paths = append(paths, found...)
	}
	return paths
}

// An example is a command in a console block, and the lines under it, each of which its output must contain.
type example struct {
	arguments, status string
	output            []string
}

func examples(page string) (all []*example) {
	for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
		if block[1] != "console" {
			continue
		}
		var current *example
		for line := range strings.SplitSeq(block[2], "\n") {
			switch match := ourCommand.FindStringSubmatch(line); {
			case match != nil:
				current = &example{arguments: match[1], status: cmp.Or(match[2], "0")}
				all = append(all, current)
			case strings.HasPrefix(line, "$ "):
				current = nil
			case current != nil && strings.TrimSpace(line) != "...":
				current.output = append(current.output, line)
			}
		}
	}
	return all
}

func (e *example) check(t *testing.T, dir string) {
	shell := exec.CommandContext(t.Context(), "sh", "-c", "tracetui "+e.arguments)
	shell.Dir = dir
	shell.Env = append(shell.Environ(), "PATH="+filepath.Dir(binary(t))+":"+os.Getenv("PATH"))
	output, err := shell.CombinedOutput()
	if strconv.Itoa(shell.ProcessState.ExitCode()) != e.status {
		t.Errorf("tracetui %s\nshould exit with %s: %v\n%s", e.arguments, e.status, err, output)
		return
	}
	respaced := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	printed := respaced(string(output))
	for _, line := range e.output {
		if !strings.Contains(printed, respaced(line)) {
			t.Errorf("tracetui %s\ndid not print\n%s\nbut\n%s", e.arguments, line, output)
		}
	}
}

func TestCommandsInTheDocs(t *testing.T) {
	count := 0
	for _, page := range pages(t) {
		shown := examples(string(corpus.Read(t, page)))
		count += len(shown)
		t.Run(page, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.Symlink(corpus.Shipped(""), filepath.Join(dir, "testdata")); err != nil {
				t.Fatal(err)
			}
			for _, e := range shown {
				e.check(t, dir)
			}
		})
	}
	if count == 0 {
		t.Error("no page shows a command")
	}
}

func prose(t *testing.T, page string) string {
	return codeBlock.ReplaceAllString(string(corpus.Read(t, page)), "")
}

// anchors names a page's headings as GitHub does.
func anchors(t *testing.T, page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		names = append(names, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func TestLinksInTheDocs(t *testing.T) {
	count := 0
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(t, page), ""), -1) {
			if strings.Contains(match[1], ":") {
				continue
			}
			count++
			target, anchor := filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page))), match[2]
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
	if count == 0 {
		t.Error("no page has a link")
	}
}
