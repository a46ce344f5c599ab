package readers

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// The earliest event comes last, so only a second reading can count a time from it.
func TestALongPipeThatNeedsASecondReadingIsRefused(t *testing.T) {
	event := func(microseconds int) string {
		return fmt.Sprintf(`{"ph":"X","name":"a","pid":1,"tid":1,"ts":%d,"dur":1}`, microseconds)
	}
	in, out, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	go func() {
		defer out.Close()
		fmt.Fprint(out, "["+strings.Repeat(event(5_000_000)+",\n", 200_000)+event(1)+"]")
	}()
	_, err = Open(t.Context(), fmt.Sprintf("/dev/fd/%d", in.Fd()), Options{From: "+1s"})
	if err == nil || !strings.Contains(err.Error(), "save it as a file") {
		t.Errorf("the error is %v", err)
	}
}
