package teval_test

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"

	"tracetui/teval"
)

func ExampleStats_String() {
	var s teval.Stats
	s.Add(10, 1)
	s.Add(30, 2)
	fmt.Println(s)
	text, _ := json.Marshal(s)
	fmt.Println(string(text))
	// Output:
	// count=2 total=40 min=10 max=30 mean=20 stddev=14.14
	// {"count":2,"total":40,"min":10,"max":30,"mean":20,"stddev":14.142135623730951,"min_ts":1,"max_ts":2,"sum_of_squares":1000}
}

func TestStatsSurviveJSON(t *testing.T) {
	const low, high = math.MinInt64, math.MaxInt64
	for _, samples := range [][]int64{nil, {-5}, {3, -9, 4}, {high, high, high, high, high}, {low, low, low, low, 1}} {
		var written, read teval.Stats
		for ts, sample := range samples {
			written.Add(sample, int64(ts))
		}
		text, err := json.Marshal(written)
		if err == nil {
			err = json.Unmarshal(text, &read)
		}
		if err != nil || read != written {
			t.Errorf("%v came back as %v (%v)", written, read, err)
		}
	}
}

func TestImpossibleStatsAreRefused(t *testing.T) {
	for _, text := range []string{
		`{"count":1}`,
		`{"count":-1,"total":0,"sum_of_squares":0}`,
		`{"count":1,"total":99999999999999999999999,"max":5,"sum_of_squares":25}`,
		`{"count":2,"total":10,"min":5,"max":5,"sum_of_squares":1}`,
	} {
		if err := json.Unmarshal([]byte(text), new(teval.Stats)); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}
