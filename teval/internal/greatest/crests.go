package greatest

// A Crest is the greatest of some consecutive values.
type Crest struct {
	Count int
	Value int64
}

// Crests cover a list of values, so that a search for great ones can pass over most of it. Those of two lists are joined by append.
type Crests []Crest

// Offer takes the list's next value.
func (c *Crests) Offer(value int64) {
	const most = 128
	if len(*c) == 0 || (*c)[len(*c)-1].Count == most {
		*c = append(*c, Crest{Value: value})
	}
	last := &(*c)[len(*c)-1]
	last.Count++
	last.Value = max(last.Value, value)
}
