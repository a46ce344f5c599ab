package teval

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
)

// String gives the figures on one line: "count=2 total=40 min=10 max=30 mean=20 stddev=14.14".
func (s Stats) String() string {
	return fmt.Sprintf("count=%d total=%d min=%d max=%d mean=%d stddev=%.2f", s.count, s.exactTotal(), s.Min(), s.Max(), s.Mean(), s.StdDev())
}

type statsJSON struct {
	Count   int64    `json:"count"`
	Total   *big.Int `json:"total"`
	Min     int64    `json:"min"`
	Max     int64    `json:"max"`
	Mean    int64    `json:"mean"`
	StdDev  float64  `json:"stddev"`
	MinTime int64    `json:"min_ts"`
	MaxTime int64    `json:"max_ts"`
	Squares *big.Int `json:"sum_of_squares"`
}

// MarshalJSON writes an object with count, total, min, max, mean, stddev, min_ts,
// max_ts and sum_of_squares. The two sums are exact, however large.
func (s Stats) MarshalJSON() ([]byte, error) {
	return json.Marshal(statsJSON{
		Count: s.count, Total: s.exactTotal(), Min: s.Min(), Max: s.Max(), Mean: s.Mean(), StdDev: s.StdDev(),
		MinTime: s.MinTime(), MaxTime: s.MaxTime(), Squares: fromWords(s.squares.hi, s.squares.mid, s.squares.lo),
	})
}

// UnmarshalJSON restores what [Stats.MarshalJSON] wrote, with nothing lost, so
// that samples can be added and merged as before.
func (s *Stats) UnmarshalJSON(data []byte) error {
	var read *statsJSON
	if err := json.Unmarshal(data, &read); err != nil || read == nil {
		return err
	}
	if read.Count == 0 {
		*s = Stats{}
		return nil
	}
	if !read.isPossible() {
		return errors.New("teval: no samples have these statistics")
	}
	sum, squares := toWords(read.Total), toWords(read.Squares)
	*s = Stats{
		count: read.Count, min: extreme{read.Min, read.MinTime}, max: extreme{read.Max, read.MaxTime},
		sum: int128{hi: int64(sum[1]), lo: sum[2]}, squares: uint192{hi: squares[0], mid: squares[1], lo: squares[2]},
	}
	return nil
}

// isPossible checks what Mean and StdDev rely on.
func (j *statsJSON) isPossible() bool {
	if j.Count < 0 || j.Total == nil || j.Squares == nil || j.Squares.BitLen() > wideBits {
		return false
	}
	times := func(x, y *big.Int) *big.Int { return new(big.Int).Mul(x, y) }
	count := big.NewInt(j.Count)
	return times(count, big.NewInt(j.Min)).Cmp(j.Total) <= 0 &&
		times(count, big.NewInt(j.Max)).Cmp(j.Total) >= 0 &&
		times(count, j.Squares).Cmp(times(j.Total, j.Total)) >= 0
}

func (s Stats) exactTotal() *big.Int {
	total := fromWords(s.sum.abs())
	if s.sum.hi < 0 {
		total.Neg(total)
	}
	return total
}

const wideBits = 192

// fromWords takes the most significant word first.
func fromWords(words ...uint64) *big.Int {
	var bytes []byte
	for _, word := range words {
		bytes = binary.BigEndian.AppendUint64(bytes, word)
	}
	return new(big.Int).SetBytes(bytes)
}

// toWords returns n in two's complement, the most significant word first.
func toWords(n *big.Int) (words [wideBits / 64]uint64) {
	modulus := new(big.Int).Lsh(big.NewInt(1), wideBits)
	bytes := new(big.Int).Mod(n, modulus).FillBytes(make([]byte, wideBits/8))
	for i := range words {
		words[i] = binary.BigEndian.Uint64(bytes[8*i:])
	}
	return words
}
