package tables

import (
	"math"
	"sync"

	"tracetui/internal/linux"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
)

// An outcome is twice a call's number, plus one if it failed. One thread's events are far apart,
// so grouping takes over twice as long if it reads them again.
type outcome int32

// oddNumber stands in an outcome for a number that does not fit.
const oddNumber = math.MinInt32 >> 1

func (o outcome) failed() bool { return o&1 != 0 }

const outcomeBits = 12

type outcomeBlock struct {
	once     sync.Once
	outcomes []outcome
}

func (l *syscallList) outcome(in *query.Instance) outcome {
	if in.Item == noItem {
		return l.readOutcome(in)
	}
	block := &l.outcomes[in.Item>>outcomeBits]
	block.once.Do(func() { block.outcomes = l.readOutcomes(int(in.Item) >> outcomeBits << outcomeBits) })
	return block.outcomes[in.Item&(1<<outcomeBits-1)]
}

func (l *syscallList) readOutcomes(first int) []outcome {
	calls := make([]query.Instance, min(1<<outcomeBits, l.counts.Matched-first))
	l.sections.List(l.read).Read(first, calls)
	outcomes := make([]outcome, len(calls))
	for i := range calls {
		outcomes[i] = l.readOutcome(&calls[i])
	}
	return outcomes
}

func (l *syscallList) readOutcome(in *query.Instance) outcome {
	number := l.Number(l.firstEvent(in))
	if number < oddNumber || number >= -oddNumber {
		number = oddNumber
	}
	return outcome(number<<1 | sheet.CountIf(linux.Failed(l.result(in))).Number)
}

func (l *syscallList) numberOf(in *query.Instance) int64 {
	if number := int64(l.outcome(in) >> 1); number != oddNumber {
		return number
	}
	return l.Number(l.firstEvent(in))
}
