package tracedat

import (
	"bytes"
	"encoding/json"
	"fmt"

	"tracetui/internal/store"
)

// sectionSystem is our own, with an id far from trace-cmd's. It is a file's first section, so that
// no option need point to it: KernelShark complains of an option that it does not know.
const sectionSystem option = 0x7474

// readSystem returns nil for a file that does not have our section.
func (f *file) readSystem() *store.System {
	const bytesPerObject = 64
	if f.systemAt == 0 {
		return nil
	}
	system := new(store.System)
	text, err := f.wholeSection(f.systemAt, sectionSystem)
	if err == nil {
		err = f.b.Reserve(bytesPerObject * int64(bytes.Count(text, []byte(","))))
	}
	if err == nil {
		err = json.Unmarshal(text, system)
	}
	if system.Version > store.SystemVersion {
		err = fmt.Errorf("they are of version %d, which needs a newer tracetui", system.Version)
	}
	if err != nil {
		f.b.Warn(fmt.Sprintf("the facts from /proc are left out: %v", err))
		return nil
	}
	return system
}
