package tui

import (
	"testing"

	"tracetui/ui/internal/view"
)

func TestTheOverviewOpensOnTheFirstFinding(t *testing.T) {
	d := start(t, shipped("faults/inversion.dat"), view.View{}, 80, 24).sees("▸ inversion pump (RT 50) was blocked", "wakeup woken until")
	d.keys("enter").sees("▸ pump", "holder", "codec", "CPU 0")
	d.keys("esc", "p").sees("pump > holder")
	d.keys("esc", "tab").sees("▸ wakeup")
}

func TestTheOverviewSaysThatNothingWentWrong(t *testing.T) {
	start(t, shipped("faults/quiet.dat"), view.View{}, 80, 24).sees("No findings: nothing went wrong", "▸ wakeup")
}

func TestTheFindingsScreenFilters(t *testing.T) {
	d := start(t, shipped("shop.dat"), view.View{Subject: view.Findings}, 100, 24).sees("▸ delayed audio")
	d.keys("f", `culprit == "backup"`, "enter").sees("▸ blocked client").lacks("hog")
}
