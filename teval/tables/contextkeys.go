package tables

import (
	"fmt"
	"slices"
	"sync"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/scan"
)

// contextKeys tell of an instance's surroundings. Each gives way to a field of the same name in the set's events.
func (s *Source) contextKeys(set *query.Set) []query.Key {
	keys := []query.Key{s.policyKey(), s.processKey(), s.cgroupKey(), s.bufferKey(), s.containerKey(), s.cpuMaxKey(), s.affinityKey()}
	if scope := (query.Scope{Trace: s.Trace, Set: set}); scope.HasStacks() || s.Schedule.HasBlockedReasons() {
		keys = append(keys, s.wchanKey(scope))
	}
	return slices.DeleteFunc(keys, func(k query.Key) bool {
		// perf's own cgroup is that of whichever thread is current, which for an interval need not be its own.
		ofSample := k.Name == "cgroup" && !set.Instant && s.Schedule.SamplesCgroups()
		return query.HasField(set.Both(), k.Name) && !ofSample
	})
}

func (s *Source) policyKey() query.Key {
	k := query.TextKey("policy", func(in *query.Instance) string { return s.Schedule.PolicyAt(in.Thread, in.Start) })
	k.IDs = query.EachID(func(in *query.Instance) int64 {
		if priority, known := s.Schedule.Priority(in.Thread, in.Start); known {
			// All below 0 have one policy, which leaves the others free to stand for none.
			return max(priority, -1)
		}
		return -2
	})
	k.Needs, k.Unlisted = []scan.Need{s.Schedule.Timelines}, s.Schedule.Switches == nil
	return k
}

func (s *Source) processKey() query.Key {
	k := query.TextKey("process", func(in *query.Instance) string { return s.Trace.ProcessName(in.Thread) })
	k.IDs = threadIDs
	k.IfEmpty = "the trace does not tell the process of every thread: those are under an empty process"
	return k
}

func (s *Source) cgroupKey() query.Key {
	k := query.TextKey("cgroup", func(in *query.Instance) string { return s.Schedule.CgroupAt(in.Thread, in.LastRow()) })
	k.Needs, k.Unlisted = []scan.Need{s.Schedule.Cgroups}, !s.Schedule.HasCgroups()
	k.IfEmpty = "the trace does not tell the cgroup of every thread: record with tracetui record, or perf record -a --all-cgroups"
	return k
}

// keyOfCgroup makes a key of something that follows from the cgroup.
func (s *Source) keyOfCgroup(name string, of func(cgroup string) string) query.Key {
	var known sync.Map
	k := query.TextKey(name, func(in *query.Instance) string {
		cgroup := s.Schedule.CgroupAt(in.Thread, in.LastRow())
		text, found := known.Load(cgroup)
		if !found {
			text, _ = known.LoadOrStore(cgroup, of(cgroup))
		}
		return text.(string)
	})
	k.Needs, k.Unlisted = []scan.Need{s.Schedule.Cgroups}, !s.Schedule.System.KnowsThreads()
	return k
}

func (s *Source) containerKey() query.Key { return s.keyOfCgroup("container", kernel.Container) }

func (s *Source) cpuMaxKey() query.Key {
	return s.keyOfCgroup("cpu_max", func(cgroup string) string {
		if limit, limited := s.Schedule.System.CPULimit(cgroup); limited {
			return fmt.Sprint(limit.Quota/1000, limit.Period/1000)
		}
		return ""
	})
}

func (s *Source) affinityKey() query.Key {
	k := query.TextKey("affinity", func(in *query.Instance) string { return string(s.Schedule.System.Affinity(in.Thread, in.Start)) })
	k.Unlisted = !s.Schedule.System.KnowsThreads()
	k.IfEmpty = "the trace does not tell the affinity of every thread: tracetui record does, for those that live long enough"
	return k
}

func (s *Source) bufferKey() query.Key {
	k := query.TextKey("buffer", func(in *query.Instance) string {
		if in.LastRow() == query.NoRow {
			return ""
		}
		return s.Trace.Event(in.LastRow()).Buffer()
	})
	k.Unlisted = len(s.Trace.Buffers()) < 2
	return k
}

// wchanKey goes by the stack, or else by what Android says of the sleep that an instance begins with.
func (s *Source) wchanKey(scope query.Scope) query.Key {
	k := query.TextKey("wchan", func(in *query.Instance) string {
		for stack := scope.StackOf(in); stack != model.NoStack; {
			var frame model.Frame
			if frame, stack = scope.Trace.Innermost(stack); !kernel.IsMachinery(frame.Symbol) {
				return frame.Symbol
			}
		}
		reason, _ := s.Schedule.BlockedReasonOf(kernel.Stretch{Thread: in.Thread, StartRow: int(in.StartRow)})
		return reason.Function
	})
	k.Needs = []scan.Need{s.Schedule.BlockedReasons}
	if !s.Schedule.HasBlockedReasons() {
		k.IDs = query.EachID(func(in *query.Instance) int64 { return int64(scope.StackOf(in)) })
	}
	return k
}
