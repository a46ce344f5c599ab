package kernel

import (
	"slices"

	"tracetui/model"
	"tracetui/teval/scan"
)

// binderReplies has the rows of the replies that each thread was sent. Binder is how Android's processes call each other.
// A reply names its caller, who sleeps until it comes, so calls need not be paired with replies.
type binderReplies map[model.Thread][]int32

func (s *Source) startBinderReplies() (*binderReplies, scan.Consumer) {
	index := binderReplies{}
	transactions := scan.Types(s.trace, "binder_transaction")
	reply, caller := scan.FieldOf(transactions, "reply"), scan.FieldOf(transactions, "to_thread", "dest_thread")
	step := func(e model.Event) {
		if isReply, _ := reply.Int(e); isReply != 0 && s.IsTask(e.Thread()) {
			thread := s.thread(caller.Of(e), e)
			index[thread] = append(index[thread], int32(e.Row()))
		}
	}
	return &index, scan.Consumer{Types: transactions, Step: step}
}

// BinderReply returns the reply that a sleep, or a part of one, waited for, and the thread that served the call.
// No wakeup need tell of that thread: there may be none in the trace, or only that on the sleeper's own CPU.
func (s *Schedule) BinderReply(sleep Stretch) (Origin, bool) {
	replies := (*s.binderReplies.Get())[sleep.Thread]
	if len(replies) == 0 {
		return Origin{}, false
	}
	if sleep = s.Stretch(sleep.Thread, s.StretchIndex(sleep.Thread, sleep.Start)); sleep.State != Sleeping {
		return Origin{}, false
	}
	i, _ := slices.BinarySearch(replies, int32(sleep.StartRow))
	if i == len(replies) || int(replies[i]) > sleep.StopRow {
		return Origin{}, false
	}
	reply := s.trace.Event(int(replies[i]))
	origin := Origin{Waker: Waker{Thread: reply.Thread(), Name: reply.Comm(), Row: reply.Row()}, Verb: "answered", What: "a binder call"}
	if process := s.trace.ProcessName(reply.Thread()); process != "" {
		origin.What += " to " + process
	}
	return origin, true
}
