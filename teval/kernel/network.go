package kernel

// A packet for this machine is delivered in a softirq, on top of the thread that sent it or of the timer that sent it again.

import (
	"strings"

	"tracetui/model"
)

const receiveSoftirq = "NET_RX"

// LeastRetransmission is TCP_RTO_MIN, in nanoseconds. A delayed ACK comes sooner.
const LeastRetransmission = 200_000_000

// EndedByTCPTimer reports whether a sleep ended with a packet that a timer brought about: a delayed ACK or a retransmission.
func (s *Schedule) EndedByTCPTimer(sleep Stretch, waker Waker) bool {
	// A SYN is first sent again after a second, and no answer to it takes so long.
	const firstRetransmission = 1_000_000_000
	if sleep.Duration() >= firstRetransmission && s.Syscalls.SleptIn(sleep).IsConnect() {
		return true
	}
	// The timer's packet may bring the answer, or only let it be sent.
	const packets = 3
	for i := 0; i < packets && waker.Thread == model.NoThread && waker.Name == receiveSoftirq; i++ {
		origin, found := s.OriginBehind(waker)
		if !found {
			break
		}
		if origin.Name == "TIMER" && origin.Timer == "" || strings.HasPrefix(origin.Timer, "tcp_") {
			return true
		}
		waker = origin.Waker
	}
	return false
}

// IsNetwork reports whether a waker may be the arrival of a packet.
func (w Waker) IsNetwork() bool {
	return w.Thread == model.NoThread && (w.Name == "softirq" || w.Name == receiveSoftirq)
}

// Sender guesses the origin of a wakeup from a softirq whose raising was not recorded.
// It is the thread that the softirq ran on, if the sleeper lately woke that thread in the same way.
func (s *Schedule) Sender(sleeper model.Thread, waker Waker) (Origin, bool) {
	const recentStretches = 24
	if !waker.IsNetwork() {
		return Origin{}, false
	}
	wakeup := s.trace.Event(waker.Row)
	host := wakeup.Thread()
	if !s.IsTask(host) || host == sleeper || s.StretchCount(host) == 0 {
		return Origin{}, false
	}
	now := s.StretchIndex(host, wakeup.Time())
	for i := now; i >= max(now-recentStretches, 0); i-- {
		if wait := s.Stretch(host, i); wait.State == Runnable && wait.StartRow >= 0 && s.trace.Event(wait.StartRow).Thread() == sleeper {
			return Origin{Waker: Waker{Thread: host, Name: s.trace.Name(host, waker.Row), Row: waker.Row}, Verb: "raised", What: waker.Name}, true
		}
	}
	return Origin{}, false
}
