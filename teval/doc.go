// Package teval measures intervals in a stream of events and keeps statistics
// about them. It covers the ground of the C library libtraceeval, and knows
// nothing of trace files or of any operating system.
//
// A [Pairer] matches starts with stops and yields a [Delta] for each match. A
// [Table] groups results by key, usually with [Stats] in its rows; a
// [DynamicTable] does the same for columns chosen at run time. [Percentiles],
// [LogHistogram] and [LinearHistogram] describe samples the caller has kept.
//
// Timestamps and samples are signed 64-bit integers in any unit, and no value
// is reserved. Methods that only read may run concurrently; a method that
// changes its receiver needs it to itself.
package teval
