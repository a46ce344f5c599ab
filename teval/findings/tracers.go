package findings

import (
	"strconv"
	"strings"

	"tracetui/model"
	"tracetui/teval/kernel"
)

// surveyTracers takes the outliers of timerlat or osnoise. Their threads stand in for a real-time one.
func (s *search) surveyTracers() []complaint {
	all := s.newComplaints()
	if s.Delays.Noise.Samples != nil {
		s.surveyTimerlat(all)
	} else if s.Delays.Noise.Sources != nil {
		s.surveyOSNoise(all)
	}
	return all.list()
}

func (s *search) surveyTimerlat(all complaints) {
	noise := s.Delays.Noise
	latencies := habits[model.Thread]{}
	samples := s.Trace.EventsOf(noise.Samples, 0, s.Trace.Len())
	for e := range samples {
		if latency, known := noise.Latency(e); known && noise.Context(e) == kernel.ThreadContext {
			latencies.add(e.Thread(), latency)
		}
	}
	usual := latencies.learnt()
	for e := range samples {
		latency, _ := noise.Latency(e)
		if latency < leastLateness || noise.Context(e) != kernel.ThreadContext {
			continue
		}
		if h := usual[e.Thread()]; latency >= h.limit() {
			all.note(s.probe(e.Thread()), symptom{
				form: timerlatSample, start: e.Time() - latency, stop: e.Time(), usual: h.usual(), loss: latency - h.usual(),
				row: int32(e.Row()), stopRow: int32(e.Row()),
			})
		}
	}
}

// surveyOSNoise takes each long interruption of the tracer's loop. There is no beat to miss, so a millisecond is the limit.
func (s *search) surveyOSNoise(all complaints) {
	noise := s.Delays.Noise
	if len(noise.Sources) == 0 {
		return
	}
	probes := map[int]model.Thread{}
	for thread := range model.Thread(s.Trace.Threads()) {
		number, isProbe := strings.CutPrefix(s.Trace.Name(thread, s.Trace.Len()), "osnoise/")
		if cpu, err := strconv.Atoi(number); isProbe && err == nil {
			probes[cpu] = thread
		}
	}
	for e := range s.Trace.EventsOf(noise.Sources, 0, s.Trace.Len()) {
		duration, _ := noise.Duration(e)
		if probe := probes[e.CPU()]; duration >= millisecond && probe != model.NoThread && !s.Trace.IsIdle(noise.Thread(e)) {
			all.note(s.probe(probe), symptom{
				form: noiseSample, start: e.Time() - duration, stop: e.Time(), loss: duration, row: int32(e.Row()), stopRow: int32(e.Row()),
			})
		}
	}
}

func (s *search) probe(thread model.Thread) *victim {
	v := s.victimOf(thread)
	v.isProbe = true
	return v
}
