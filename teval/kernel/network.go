package kernel

// A packet for this machine is delivered in a softirq, on top of the thread that sent it or of the timer that sent it again.

import (
	"strings"

	"tracetui/model"
	"tracetui/teval/scan"
)

const receiveSoftirq = "NET_RX"

// IsRetransmission tells the two timers apart by how long they were waited for. TCP_RTO_MIN is 200 ms, and a delayed ACK comes sooner.
func IsRetransmission(waited int64) bool { return waited >= 200_000_000 }

// EndedByTCPTimer reports whether a sleep ended with a packet that a timer brought about: a delayed ACK or a retransmission.
func (s *Schedule) EndedByTCPTimer(sleep Stretch, waker Waker) bool {
	// A SYN is first sent again after a second, and no answer to it takes so long.
	const firstRetransmission = 1_000_000_000
	if sleep.Duration() >= firstRetransmission && s.Syscalls.SleptIn(sleep).IsConnect() {
		return true
	}
	if waker.IsNetwork() {
		const toArrive = 1_000_000
		for range s.trace.EventsOf(scan.Types(s.trace, "tcp_retransmit_skb"), s.trace.Search(sleep.Stop-toArrive), waker.Row) {
			return true
		}
	}
	timer := s.timerBehindPacket(waker)
	return timer.Name == "TIMER" && timer.Timer == "" || strings.HasPrefix(timer.Timer, "tcp_")
}

// CameFromQueue reports whether a waker is a packet that a queueing discipline had held back, for a limit on its rate or a delay.
func (s *Schedule) CameFromQueue(waker Waker) bool {
	return s.timerBehindPacket(waker).Timer == "qdisc_watchdog"
}

// timerBehindPacket returns what set off the softirqs that delivered a packet. A timer's packet may bring the answer, or only let it be sent.
func (s *Schedule) timerBehindPacket(waker Waker) Waker {
	const packets = 4
	for i := 0; i < packets && waker.Thread == model.NoThread && (waker.Name == receiveSoftirq || i > 0 && waker.Name == "NET_TX"); i++ {
		origin, found := s.OriginBehind(waker)
		if !found || origin.Name == "TIMER" || origin.Timer != "" {
			return origin.Waker
		}
		waker = origin.Waker
	}
	return Waker{}
}

// IsNetwork reports whether a waker may be the arrival of a packet.
func (w Waker) IsNetwork() bool {
	return w.Thread == model.NoThread && (w.Name == "softirq" || w.Name == receiveSoftirq)
}

// Sender guesses the origin of a wakeup from a softirq whose raising was not recorded.
// It is the thread that the softirq ran on, if the sleeper lately woke that thread in the same way, or one that then started it.
func (s *Schedule) Sender(sleeper model.Thread, waker Waker) (Origin, bool) {
	if !waker.IsNetwork() {
		return Origin{}, false
	}
	wakeup := s.trace.Event(waker.Row)
	host := wakeup.Thread()
	if !s.IsTask(host) || host == sleeper || s.StretchCount(sleeper) == 0 {
		return Origin{}, false
	}
	origin := Origin{Waker: Waker{Thread: host, Name: s.trace.Name(host, waker.Row), Row: waker.Row}, Verb: "raised", What: waker.Name}
	asleepSince := s.Stretch(sleeper, s.StretchIndex(sleeper, wakeup.Time()-1)).Start
	for _, before := range []int64{wakeup.Time(), asleepSince} {
		if _, woke := s.LastWoke(sleeper, host, before); woke {
			return origin, true
		}
	}
	if parent := s.StartedBy(host, asleepSince); parent != model.NoThread {
		if _, woke := s.LastWoke(sleeper, parent, asleepSince); woke {
			return origin, true
		}
	}
	return Origin{}, false
}
