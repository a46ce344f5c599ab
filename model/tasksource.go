package model

import (
	"path"
	"slices"
)

// pidFields names the fields of scheduler and task events that hold a thread, and that thread's name.
var pidFields = map[string][]struct{ pid, name string }{
	"sched_switch":       {{"prev_pid", "prev_comm"}, {"next_pid", "next_comm"}},
	"sched_waking":       {{"pid", "comm"}},
	"sched_wakeup":       {{"pid", "comm"}},
	"sched_wakeup_new":   {{"pid", "comm"}},
	"sched_migrate_task": {{"pid", "comm"}},
	"sched_process_exit": {{"pid", "comm"}},
	"sched_process_fork": {{"parent_pid", "parent_comm"}, {"child_pid", "child_comm"}},
	"task_newtask":       {{"pid", "comm"}},
	"task_rename":        {{"pid", "oldcomm"}, {"pid", "newcomm"}},
	"sched_process_exec": {{"pid", ""}, {"old_pid", ""}},
	"context_switch":     {{"other_pid", ""}, {"prev_pid", ""}, {"next_pid", "next_comm"}},
	"wakeup":             {{"prev_pid", ""}, {"next_pid", "next_comm"}},
}

// commLength is the most that the kernel keeps of a name.
const commLength = 15

// A taskSource is the fields that give a thread and its name. Either may be nil.
type taskSource struct {
	pid, name *Field
	isPath    bool
}

// taskSources returns the types that tell of threads, and their sources by type id.
func (t *Trace) taskSources() (types []*Type, sources [][]taskSource) {
	sources = make([][]taskSource, len(t.types))
	hasRenames := slices.ContainsFunc(t.Lookup("task_rename"), func(typ *Type) bool { return typ.count > 0 })
	for _, typ := range t.Types() {
		for _, names := range pidFields[typ.Name()] {
			source := taskSource{pid: typ.Field(names.pid), name: typ.Field(names.name)}
			// task_rename gives the true new name; without it, the program's name is what exec sets.
			if typ.Name() == "sched_process_exec" && names.pid == "pid" && !hasRenames {
				source.name, source.isPath = typ.Field("filename"), true
			}
			if source.pid != nil || source.name != nil {
				sources[typ.id] = append(sources[typ.id], source)
			}
		}
		if sources[typ.id] != nil {
			types = append(types, typ)
		}
	}
	return types, sources
}

func (source *taskSource) pidIn(e Event) int32 {
	// In some kernels task_rename has no pid, and is then about the current thread.
	if source.pid == nil {
		return int32(e.PID())
	}
	pid, _ := source.pid.Int(e)
	return int32(pid)
}

func (source *taskSource) nameIn(e Event) string {
	name, _ := source.name.Text(e)
	if !source.isPath || name == "" {
		return name
	}
	name = path.Base(name)
	return name[:min(len(name), commLength)]
}
