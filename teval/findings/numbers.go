package findings

const (
	microsecond = int64(1000)
	millisecond = 1000 * microsecond
)

// What a victim can bear.
const (
	// noticeable is about the least delay that a person notices. It holds for any thread of which no more is known.
	noticeable = 20 * millisecond
	// markedBears holds for marked work and frames. It is a third of a frame at 60 Hz, and more than one slice of the fair scheduler.
	markedBears = 5 * millisecond
	// realTimeBears holds for real-time threads. Even a kernel that is not PREEMPT_RT should do better.
	realTimeBears = millisecond
	// With a beat they bear their period divided by periodShare, as they need the rest for work, up to markedBears.
	// Caches and the switch itself cause as much as leastLoss.
	periodShare = 10
	leastLoss   = 100 * microsecond
	// patience multiplies all this where nothing shows that anybody waits, or where the loss is how things always are.
	patience = 5
	// leastHang is how long a last sleep must be to tell of a hang, as a recording may end in any sleep.
	// For a thread with a beat, periodShare periods are enough.
	leastHang = 200 * millisecond
)

// What stands out.
const (
	// leastAlike is how many instances it takes to say what is typical.
	leastAlike = 5
	// The typical one is at this percentile, so that a fault which hits most instances still stands out.
	typicalPercentile = 25
	// Small excesses must stand out from this percentile too, as much healthy work has a long tail.
	highPercentile = 90
	// farBeyond is how many times the typical an outlier takes. Healthy work spreads over a few times that.
	farBeyond = 8
	// worse is how many times its figure in a baseline something must reach. Two healthy runs differ by less.
	worse = 1.5
	// A cause must account for a loss divided by mainShare, or the finding would name a side issue.
	mainShare = 3
)

// The weights of harm. Each is twice the next, so one step makes up for a loss that is about the square of the other's.
const (
	seenWeight   = 8 // a person saw it
	urgentWeight = 4 // a real-time thread, or a request
	workWeight   = 2 // other work with a beginning and an end
	// doubt divides the weight of a background thread, of a loss with no known cause, and of the recorder's doing.
	doubt = 4
)

// The limits on work. They keep findings to a small part of the time that the overview takes.
const (
	// sampleSize is how many of a thread's instances stand for all, in a table that is not of work.
	sampleSize = 256
	// looks is how many instances or moments are tried, where the question is whether most are of one sort.
	looks = 16
	// mostSteps is how many stretches are walked for one instance.
	mostSteps = 200_000
	// furtherSteps is how many are walked in each table, once the worst of each like has been.
	furtherSteps = 10_000
)
