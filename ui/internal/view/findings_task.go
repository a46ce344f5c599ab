package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/query"
)

// threadsOfTasks returns the threads that some tasks name, each with the rest of the process that it leads.
func (s *Session) threadsOfTasks(ctx context.Context, tasks []string) (threads []model.Thread, err error) {
	if tasks == nil {
		return nil, nil
	}
	if err := s.Prepare(ctx); err != nil {
		return nil, err
	}
	named, pids := map[model.Thread]bool{}, map[int]bool{}
	for _, task := range tasks {
		found, err := s.FindThreads(task)
		if err != nil {
			return nil, err
		}
		for _, thread := range found {
			named[thread], pids[s.Trace.PID(thread)] = true, true
		}
	}
	for thread := range model.Thread(s.Trace.Threads()) {
		if tgid, known := s.Trace.TGID(thread); named[thread] || known && pids[tgid] {
			threads = append(threads, thread)
		}
	}
	return threads, nil
}

// parseDeadlines reads words such as "audio=2ms".
func (s *Session) parseDeadlines(words []string) (map[string]int64, error) {
	deadlines := map[string]int64{}
	for _, word := range words {
		i := strings.LastIndex(word, "=")
		took, err := s.Clock.ParseDuration(word[i+1:])
		if i < 1 || err != nil || took <= 0 {
			return nil, fmt.Errorf("--deadline takes a name and a duration, as in audio=2ms, and not %q", word)
		}
		deadlines[word[:i]] = took
	}
	return deadlines, nil
}

// whereTimeWent has a paragraph for each of the threads that switched most, fault or none.
func (s *Session) whereTimeWent(ctx context.Context, threads []model.Thread, window *query.Window) (paragraphs []string, err error) {
	const mostThreads, mostParts = 3, 5
	threads = slices.SortedStableFunc(slices.Values(threads), func(x, y model.Thread) int {
		return cmp.Compare(s.Schedule.StretchCount(y), s.Schedule.StretchCount(x))
	})
	for _, thread := range threads[:min(len(threads), mostThreads)] {
		from, to := query.Query{Window: window}.Bounds().Clip(s.Schedule.Life(thread))
		x, err := s.Explain(ctx, query.Subject{Start: from, Stop: to, Thread: thread, CPU: -1, StartRow: query.NoRow, StopRow: query.NoRow})
		if err != nil {
			return nil, err
		}
		var parts []string
		for _, p := range x.Parts[:min(len(x.Parts), mostParts)] {
			parts = append(parts, s.partText(p))
		}
		if parts != nil {
			paragraphs = append(paragraphs, fmt.Sprintf("Of its %s, %s (pid %d) spent %s.",
				s.Clock.Duration(to-from), s.NameAt(thread, to), s.Trace.PID(thread), units.List(parts)))
		}
	}
	if more := len(threads) - mostThreads; more > 0 {
		paragraphs = append(paragraphs, "The task has "+units.Plural(more, "more thread")+".")
	}
	return paragraphs, nil
}

func (s *Session) partText(p account.Part) string {
	text := s.Clock.Duration(p.Duration) + " " + p.Longest.State.String()
	if p.Syscall != "" {
		text += " in " + p.Syscall
	}
	if p.Longest.Kind != account.OwnWork {
		text += " (" + p.Longest.Cause + ")"
	}
	return text
}
