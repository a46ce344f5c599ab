package export

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/findings"
	"tracetui/teval/query"
	"tracetui/ui/internal/export/page"
	"tracetui/ui/internal/view"
)

// mostFindings is how many findings a page shows, unless its view has a limit.
const mostFindings = 20

func findingBlocks(ctx context.Context, r *view.Report) (blocks []page.Block, err error) {
	s := r.Session
	shown := r.Findings[:min(len(r.Findings), max(r.View.Limit, mostFindings))]
	for i, f := range shown {
		block, err := findingBlock(ctx, s, f)
		if err != nil {
			return nil, err
		}
		block.Title = fmt.Sprintf("%d. %s", i+1, block.Title)
		blocks = append(blocks, block)
	}
	if len(shown) < len(r.Findings) {
		blocks = append(blocks, page.Block{Closing: []string{"The findings command lists " + units.Count(len(r.Findings)-len(shown)) + " more."}})
	}
	if r.Remarks != nil {
		blocks = append(blocks, page.Block{Closing: r.Remarks})
	}
	return blocks, nil
}

// findingBlock draws the timeline that the finding's command opens, and lists where the time went.
func findingBlock(ctx context.Context, s *view.Session, f findings.Finding) (block page.Block, err error) {
	evidence := s.Evidence(f)
	block = page.Block{Title: string(f.Kind) + ": " + f.Victim.Name + ", at " + s.Clock.Time(f.Worst.Start), Lead: f.Sentence, Command: commandOf(s, evidence)}
	if evidence.Subject != view.Timeline {
		return block, nil
	}
	explained := &view.Report{Session: s, View: view.View{Subject: view.Timeline, Show: view.Explain}, Clock: s.Clock}
	if err := s.Investigate(ctx, explained, f.Worst); err != nil {
		return block, err
	}
	block.Table = pageTable(ctx, explained, min(explained.Sheet.Rows, overviewRows))
	block.Closing = explained.Explanation.Notes
	block.Picture, err = timelinePicture(s, evidence, &query.Window{From: f.Worst.Start, To: f.Worst.Stop})
	return block, err
}

// timelineAround is the view of an instance's thread, and of the threads and CPUs that took most of its time.
func timelineAround(r *view.Report, instance query.Subject) view.View {
	const mostThreads, mostCPUs = 5, 4
	s := r.Session
	from, to := surroundings(s, instance)
	v := view.View{Subject: view.Timeline, Query: query.Query{Window: &query.Window{From: from, To: to}}}
	addThread := func(thread model.Thread) {
		pid := s.Trace.PID(thread)
		if pid > 0 && s.HasHistory(thread) && len(v.Tasks) < mostThreads && !slices.Contains(v.Tasks, strconv.Itoa(pid)) {
			v.Tasks = append(v.Tasks, strconv.Itoa(pid))
		}
	}
	addCPU := func(cpu int) {
		if cpu >= 0 && cpu < s.Info.CPUs && len(v.CPUs) < mostCPUs && !slices.Contains(v.CPUs, cpu) {
			v.CPUs = append(v.CPUs, cpu)
		}
	}
	addThread(instance.Thread)
	addCPU(instance.CPU)
	if r.Explanation != nil {
		for _, part := range r.Explanation.Parts {
			addThread(part.Longest.By)
			addCPU(part.Longest.CPU)
		}
	}
	if r.Path != nil {
		for _, on := range r.Path.Threads {
			addThread(on.Thread)
		}
	}
	slices.Sort(v.CPUs)
	return v
}
