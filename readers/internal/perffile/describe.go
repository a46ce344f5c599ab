package perffile

// A Field is a named value, written for people.
type Field struct{ Name, Value string }

const updateName = 2
