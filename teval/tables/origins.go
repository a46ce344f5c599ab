package tables

import (
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
)

// addOriginKeys gives a set the keys NAME and NAME_pid, of whoever asked for each instance with some event. An interrupt has no pid.
func (s *Source) addOriginKeys(set *query.Set, name, event string) {
	origin := func(in *query.Instance) kernel.Origin {
		found, _ := s.Schedule.OriginBetween(int(in.StartRow), int(in.StopRow))
		return found
	}
	who := query.TextKey(name, func(in *query.Instance) string { return origin(in).Name })
	pid := query.Key{Name: name + "_pid", Unit: sheet.ID, Cell: func(in *query.Instance) sheet.Cell { return PIDCell(s.Trace, origin(in).Thread) }}
	who.Needs, pid.Needs = s.Schedule.OriginNeeds(), s.Schedule.OriginNeeds()
	who.IfEmpty = "the " + name + " is empty where no " + event + " was recorded for an instance"
	set.Keys = append(set.Keys, who, pid)
}
