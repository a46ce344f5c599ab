package tui

import (
	"testing"

	"tracetui/ui/internal/view"
)

func TestTheOverviewOpensOnTheFirstFinding(t *testing.T) {
	d := start(t, shipped("faults/inversion.dat"), view.View{}, 80, 24).sees("▸ inversion pump (RT 50) needed 7.27 ms", "wakeup woken until")
	d.keys("enter").sees("▸ pump", "holder", "codec", "CPU 0")
	d.keys("esc", "p").sees("pump > holder")
	d.keys("esc", "tab").sees("▸ periodic")
}

func TestTheOverviewSaysWhatWasChecked(t *testing.T) {
	start(t, shipped("faults/quiet.dat"), view.View{}, 80, 24).sees("No findings among cycles", "Not checked: requests", "The largest losses", "▸ periodic")
}

func TestTheFindingsScreenFilters(t *testing.T) {
	d := start(t, shipped("shop.dat"), view.View{Subject: view.Findings}, 100, 24).sees("▸ delayed audio")
	d.keys("f", `culprit == "backup"`, "enter").sees("▸ blocked client").lacks("hog")
}
