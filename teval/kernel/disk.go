package kernel

import (
	"iter"
	"strconv"
	"strings"

	"tracetui/model"
	"tracetui/teval/scan"
)

// SectorSize is the unit of the block layer's events, whatever the device's own.
const SectorSize = 512

// The operations of a disk's requests.
const (
	DiskRead    = "read"
	DiskWrite   = "write"
	DiskDiscard = "discard"
	DiskFlush   = "flush"
	DiskOther   = "other"
)

// A DiskRequest is all that the events give to tell one from another: they carry no id.
type DiskRequest struct {
	Device, Sector int64
	Operation      string
	// appended is the length of a zone append, as all those of one zone are issued at the same sector.
	appended int64
}

// DiskEvents reads the events of the block layer.
type DiskEvents struct {
	Device, Sectors scan.Field
	sector, rwbs    scan.Field
}

// NewDiskEvents reads those of some types.
func NewDiskEvents(types []*model.Type) DiskEvents {
	return DiskEvents{
		Device: scan.FieldOf(types, "dev"), Sectors: scan.FieldOf(types, "nr_sector"),
		sector: scan.FieldOf(types, "sector"), rwbs: scan.FieldOf(types, "rwbs"),
	}
}

// DeviceName writes a device's number as "8,1".
func DeviceName(device int64) string {
	const minorBits = 20
	return strconv.FormatInt(device>>minorBits, 10) + "," + strconv.FormatInt(device&(1<<minorBits-1), 10)
}

// Request returns the request that an event is of, and the event's length in sectors.
func (d DiskEvents) Request(e model.Event) (r DiskRequest, sectors int64) {
	r.Device, _ = d.Device.Int(e)
	r.Sector, _ = d.sector.Int(e)
	sectors, _ = d.Sectors.Int(e)
	operation, appends := diskOperation(d.rwbs.Text(e))
	r.Operation = operation
	if appends {
		r.appended = sectors
	}
	// A flush and a passthrough command are issued at sector 0, and complete at -1, the latter with the length of its data.
	if operation == DiskFlush || r.Sector == -1 || r.Sector == 1<<32-1 && (sectors == 0 || operation == DiskOther) {
		r.Sector = 0
	}
	return r, sectors
}

// diskOperation reads rwbs, in which an F before the operation's letter asks for a flush first.
func diskOperation(rwbs string) (operation string, appends bool) {
	if len(rwbs) > 1 && rwbs[0] == 'F' && strings.ContainsRune("WRDFNZ", rune(rwbs[1])) {
		rwbs = rwbs[1:]
	}
	switch rwbs[:min(len(rwbs), 1)] {
	case "R":
		return DiskRead, false
	case "W":
		return DiskWrite, false
	case "D":
		return DiskDiscard, false
	case "F":
		return DiskFlush, false
	}
	if strings.HasPrefix(rwbs, "ZA") {
		return DiskWrite, true
	}
	return DiskOther, false
}

// From returns the same request, had it begun at another sector.
func (r DiskRequest) From(sector int64) DiskRequest {
	r.Sector = sector
	return r
}

// ZoneStarts yields what a completed request may have been issued as if it is a zone append, the likeliest first.
//
// An append is issued at the start of its zone, and completes at the sector that the device chose. A zone's
// size is a power of two. Before Linux 6.17 an append has no letter of its own, and is among the other operations.
func (r DiskRequest) ZoneStarts() iter.Seq[DiskRequest] {
	return func(yield func(DiskRequest) bool) {
		if r.appended == 0 && r.Operation != DiskOther {
			return
		}
		for start := r.Sector; start > 0; {
			start &= start - 1
			if !yield(r.From(start)) {
				return
			}
		}
	}
}
