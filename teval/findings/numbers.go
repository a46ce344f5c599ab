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
	periodShare = 10
	// leastLoss is as much as caches and a switch cause by themselves. No tick should take longer either.
	leastLoss = 100 * microsecond
	// patience multiplies what is borne where nothing shows that anybody waits, where a loss is how things always are,
	// or where it has no known cause. A baseline that lacks the loss divides by it.
	patience = 5
	// leastHang is how long a last sleep must be to tell of a hang, as a recording may end in any sleep.
	leastHang = 200 * millisecond
	// For a thread with a beat, beatsToHang periods are enough.
	beatsToHang = 10
)

// What stands out.
const (
	// leastAlike is how many of something it takes to tell a pattern from chance.
	leastAlike = 5
	// The typical instance is at this percentile, so that a fault which hits most instances still stands out.
	typicalPercentile = 25
	// farBeyond is how many times the typical an outlier takes. Healthy work spreads over a few times that.
	farBeyond = 8
	// A small excess must also be clearlyBeyond times this percentile, as much healthy work has a long tail.
	// A hang must be that many times the longest sleep before it.
	highPercentile = 90
	clearlyBeyond  = 3
	// worse is how many times its figure in a baseline something must reach. Two healthy runs differ by less.
	worse = 1.5
)

// The weights of harm. One step makes up for a loss that is the square of the other's, each over what can be borne.
const (
	seenWeight   = 8 // a person saw it, or stated its deadline
	urgentWeight = 4 // a real-time thread, or a request
	workWeight   = 2 // other work with a beginning and an end
	// doubt divides the weight of a background thread, of a loss with no known cause, and of the recorder's doing.
	doubt = 4
)

// These say what a part means for its whole. A cause must be much of a loss, or a finding would name a side issue.

func isMuch[N int | int64](part, whole N) bool      { return part >= whole/3 }
func isMost[N int | int64](part, whole N) bool      { return part >= whole-whole/3 }
func isNearlyAll[N int | int64](part, whole N) bool { return part >= whole-whole/8 }

// The limits on work. They keep findings to a small part of the time that the overview takes.
const (
	// sampleSize is how many of a thread's instances stand for all in a large table, and mostAlike how many a habit is ever learnt from.
	mostAlike  = 4096
	sampleSize = 128
	// looks is how many instances, moments or neighbours are tried, where all of them could take long.
	looks = 16
	// mostSteps is how many stretches are walked for one instance.
	mostSteps = 200_000
	// stepsPerTable is how many are walked in a table for each of three searches: of the worst of each like, of the rest, and of short losses.
	// The first is given stepsPerLike more for each, so that no number of victims is too many.
	// With 10,000 and 16, the overview of 8 million events took 8% longer.
	stepsPerTable = 4_000
	stepsPerLike  = 12
)
