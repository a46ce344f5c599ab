package kernel

import "tracetui/model"

func (r *originReader) queueWork(e model.Event) { r.queuedWork[r.idOf(e)] = int32(e.Row()) }

// enterWork sets apart the items of BH workqueues. They run in a softirq, which may land on any thread, and on a worker's own item too.
func (r *originReader) enterWork(e model.Event) {
	job, thread := beginJob(r, ofWorkItem, r.queuedWork, r.idOf(e), e), e.Thread()
	flags, flagged := r.flags.Int(e)
	if flags&inSoftIRQ != 0 || !flagged && r.hasWorkEnds && openJob(r.work[thread]) != nil {
		r.softWork[e.CPU()] = append(r.softWork[e.CPU()], job)
	} else {
		r.work[thread] = append(r.work[thread], job)
	}
}

func (r *originReader) leaveWork(e model.Event) {
	for _, job := range [...]*Job{openJob(r.softWork[e.CPU()]), openJob(r.work[e.Thread()])} {
		if job != nil && (r.id.Of(e).IsFleeting() || r.idOf(r.trace.Event(int(job.StartRow))) == r.idOf(e)) {
			job.StopRow = int32(e.Row())
			return
		}
	}
}

func (r *originReader) loseWork() {
	clear(r.queuedWork)
	for thread, jobs := range r.work {
		r.work[thread] = withoutOpen(jobs)
	}
	for cpu, jobs := range r.softWork {
		r.softWork[cpu] = withoutOpen(jobs)
	}
}
