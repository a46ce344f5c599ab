// Package fleet keeps the folder of Parquet files that many traces and processes share.
//
// The folder holds nothing but those files, so that users may copy and prune it. A trace is known by
// a hash of its content, which is in the names of its files. Its file in tables/counts, which every trace
// has, notes its name and which part of it is there.
//
// Processes write their drafts side by side, and hold the folder's lock only to plan and to commit.
package fleet

import (
	"context"
	"io"
	"math"
	"path"
	"reflect"

	"tracetui/internal/memory"
	"tracetui/model"
)

// The subfolders.
const (
	Tables = "tables"
	Events = "events"
	// Ticks has those two for the traces whose clocks do not count nanoseconds, so that no query adds their times to the others'.
	Ticks = "ticks"

	catalog = Tables + "/counts"
)

// TraceColumn is in every file.
const TraceColumn = "trace"

// RawSuffix ends the name of the column that has the numbers behind a field's text.
const RawSuffix = "_raw"

// A Trace is a recording, as far as it was loaded.
type Trace struct {
	*model.Trace
	// Path is as the user gave it, and Title is short.
	Path, Title string
	// Hash is of all its bytes, whatever part was loaded.
	Hash []byte
	// These say which of the options for partial loading were given.
	LacksStart, LacksEnd, LacksEvents bool
	// Around is set for a file that does not fit in memory, and is added whole. It loads the events that follow a time, as the Trace has none.
	Around func(ts int64) (*model.Trace, error)
}

// A Part is what one export put in the folder. The parts of a trace share no row.
type Part struct {
	// Trace is the value of the column.
	Trace  string   `json:"trace"`
	From   int64    `json:"from"`
	To     int64    `json:"to"`
	Events []string `json:"events"`
	// IsWhole is set if it has all of the trace. Events need not list them then.
	IsWhole bool `json:"whole"`
}

// IsEmpty reports whether the part has no time in it.
func (p Part) IsEmpty() bool { return p.From > p.To }

// HasAllTimes reports whether the part is cut at neither end.
func (p Part) HasAllTimes() bool { return p.From == math.MinInt64 && p.To == math.MaxInt64 }

// Create starts the trace's file in a subfolder, such as tables/wakeup, and gives the note for its footer. The file counts once it is closed.
type Create func(subfolder string) (file io.WriteCloser, note string, err error)

// Add puts a trace in a folder, from one time to another, whole or not at all. write makes the files of a part.
// Add returns the part that it added, which leaves out what a part in the folder already has, and so may be empty.
func Add(ctx context.Context, folder string, trace Trace, from, to int64, write func(Part, Create) error) (Part, error) {
	c := newChange(folder)
	defer c.close()
	planner := &planner{Trace: trace, folder: folder, from: from, to: to, older: map[string]older{}}
	var drafted plan
	// If another process changes the plan meanwhile, the second draft is made under the lock.
	for attempt := 0; ; attempt++ {
		if err := c.lock(); err != nil {
			return Part{}, err
		}
		current, err := planner.plan()
		if err != nil || current.IsEmpty() {
			return current.Part, err
		}
		if reflect.DeepEqual(current.Part, drafted.Part) {
			return current.Part, commit(ctx, c, current)
		}
		if err := c.begin(); err != nil {
			return Part{}, err
		}
		if attempt == 0 {
			c.unlock()
		}
		drafted = current
		err = write(drafted.Part, func(subfolder string) (io.WriteCloser, string, error) {
			file, err := c.create(path.Join(drafted.root, subfolder, drafted.file))
			return file, drafted.noteFor(subfolder), err
		})
		if err != nil {
			return Part{}, err
		}
	}
}

func commit(ctx context.Context, c *change, p plan) error {
	subfolders, err := subfoldersOf(c.folder)
	if err != nil {
		return err
	}
	for _, subfolder := range subfolders {
		for _, file := range p.replaces {
			c.remove(path.Join(subfolder, file))
		}
	}
	if err := agreeOnColumns(ctx, c, p, subfolders); err != nil {
		return err
	}
	// Work that was cancelled may have left drafts short. From here on, nothing cancels it.
	memory.StopGuard(ctx)
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return c.commit()
}
