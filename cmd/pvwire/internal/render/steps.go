package render

// Steps returns a function to call after each of a job's steps. On a terminal it shows the
// job's progress.
func (d *Diagnostics) Steps(name string, total int) (step func()) {
	done := 0
	return func() {
		if done++; d.terminal.Attached {
			d.Progress(name, min(100*done/total, 100))
		}
	}
}
