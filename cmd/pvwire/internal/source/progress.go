package source

import "io"

// IsLarge reports whether the file is large enough for a reading to take noticeable time.
func (f *File) IsLarge() bool { return f.Size >= 4<<20 }

// progress reports how far one reading has come.
type progress struct {
	io.Reader
	file *File
	read int64
}

func (f *File) watch(stored io.Reader) io.Reader {
	if f.opener.Progress == nil || !f.IsLarge() && f.decompress == nil {
		return stored
	}
	return &progress{Reader: stored, file: f}
}

func (p *progress) Read(b []byte) (int, error) {
	n, err := p.Reader.Read(b)
	// A look at the start of a file is not worth a report.
	if p.read += int64(n); p.read > 2*bufferSize {
		opener := p.file.opener
		opener.progressLock.Lock()
		defer opener.progressLock.Unlock()
		opener.Progress(p.file.Name, int(100*p.read/p.file.Size))
	}
	return n, err
}
