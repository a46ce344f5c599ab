package tables

import (
	"tracetui/teval/query"
)

var functionsTable = definition{
	name: "functions", measures: "function calls",
	instance:  "a function's entry to its return",
	lacks:     "function_graph records",
	record:    []string{"trace-cmd record -p function_graph -g FUNCTION -e sched:sched_switch COMMAND"},
	supported: hasFunctions,
	clockless: true,
	plan:      planFunctions,
}

func hasFunctions(s *Source) bool {
	entries, returns := s.Calls.FunctionEvents()
	return entries != nil || returns != nil
}

func planFunctions(r *builder) (plan, error) {
	entries, returns := r.Calls.FunctionEvents()
	return r.viewCalls(r.Calls.Functions, query.Ends{Starts: entries, Stops: returns}), nil
}
