package source

import (
	"context"
	"io"
)

// IsLarge reports whether the file is large enough for a reading to take noticeable time.
func (f *File) IsLarge() bool { return f.Size >= 4<<20 }

// progress reports how far one reading has come.
type progress struct {
	io.Reader
	file *File
	read int64
}

func (f *File) watch(stored io.Reader) io.Reader {
	if f.opener.Progress == nil || f.opener.QuietFiles || !f.IsLarge() && f.decompress == nil {
		return stored
	}
	return &progress{Reader: stored, file: f}
}

func (p *progress) Read(b []byte) (int, error) {
	n, err := p.Reader.Read(b)
	// A look at the start of a file is not worth a report.
	if p.read += int64(n); p.read > 2*bufferSize {
		p.file.opener.Report(p.file.Name, int(100*p.read/p.file.Size))
	}
	return n, err
}

// Steps returns a function to call after each of a job's steps, which reports its progress.
func (o *Opener) Steps(name string, total int) (step func()) {
	done := 0
	return func() {
		if done++; o.Progress != nil {
			o.Report(name, min(100*done/total, 100))
		}
	}
}

// Report calls Progress, which must be set.
func (o *Opener) Report(name string, percent int) {
	o.progressLock.Lock()
	defer o.progressLock.Unlock()
	o.Progress(name, percent)
}

// stoppable returns a reader that fails once the Context has ended.
func (o *Opener) stoppable(r io.Reader) io.Reader { return stoppable{r, o.Ctx()} }

type stoppable struct {
	reader  io.Reader
	context context.Context
}

func (s stoppable) Read(b []byte) (int, error) {
	if err := s.context.Err(); err != nil {
		return 0, err
	}
	return s.reader.Read(b)
}
