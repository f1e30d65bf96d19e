package form

import (
	"os"
	"runtime/debug"
)

// CollectLessOften is for a job that streams records and keeps few. Its live heap is so
// small that the collector would run all the time. GOGC overrides it.
func CollectLessOften() (restore func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	before := debug.SetGCPercent(200)
	return func() { debug.SetGCPercent(before) }
}
