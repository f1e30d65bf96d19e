package input

import (
	"io"
	"time"
)

// A file is large from this size on, and slow once the run has taken this long.
const (
	largeFile = 4 << 20
	slowAfter = time.Second
)

// progress reports how far a slow reading of a large file has come.
type progress struct {
	io.Reader
	file *File
	read int64
}

func (f *File) watch(r io.Reader) io.Reader {
	if f.opener.Progress == nil || f.source.size < largeFile && f.source.decompress == nil {
		return r
	}
	return &progress{Reader: r, file: f}
}

func (p *progress) Read(b []byte) (int, error) {
	n, err := p.Reader.Read(b)
	p.read += int64(n)
	if p.read > bufferSize && time.Since(p.file.opener.Started) > slowAfter {
		p.file.opener.progressLock.Lock()
		defer p.file.opener.progressLock.Unlock()
		p.file.opener.Progress(p.file.Name, int(100*p.read/p.file.source.size))
	}
	return n, err
}
