package tables

import (
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
)

// addRequester gives a set the keys NAME and NAME_pid, of whoever asked for each instance with some event. An interrupt has no pid.
func (s *Source) addRequester(set *query.Set, name, event string) {
	cause := func(in *query.Instance) kernel.Origin {
		found, _ := s.Schedule.OriginBetween(int(in.StartRow), int(in.StopRow))
		return found
	}
	who := query.TextKey(name, func(in *query.Instance) string { return cause(in).Name })
	pid := query.Key{Name: name + "_pid", Unit: sheet.ID, Cell: func(in *query.Instance) sheet.Cell { return PIDCell(s.Trace, cause(in).Thread) }}
	who.Needs, pid.Needs = s.Schedule.OriginNeeds(), s.Schedule.OriginNeeds()
	who.IfEmpty = "the " + name + " is empty where no " + event + " was recorded for an instance"
	set.Keys = append(set.Keys, who, pid)
}
