package source

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
)

// The CLI encrypts its own log once it has the stack's key. Such a file is a header with a
// wrapped key, and then chunks to the end. Each chunk is a length, a nonce, and a gzip stream
// under AES-GCM.
const (
	sealedLogMagic = "PLOG"
	nonceSize      = 12
	// The engine refuses a chunk outside these bounds.
	shortestChunk, longestChunk = 28, 66_560
)

var errDamagedLog = errors.New("the encrypted log is damaged")

// IsSealedLog reports whether the file is an encrypted log of the CLI, which can be read
// once UnwrapKey is set.
func (f *File) IsSealedLog() bool { return f.isSealedLog }

func (f *File) openSealedLog(stored io.Reader) (io.ReadCloser, error) {
	var header struct {
		Magic     [len(sealedLogMagic)]byte
		Version   byte
		KeyLength uint16
	}
	if binary.Read(stored, binary.BigEndian, &header) != nil {
		return nil, errDamagedLog
	} else if header.Version != 1 {
		return nil, fmt.Errorf("the encrypted log has version %d, and pvwire knows only 1", header.Version)
	}
	wrapped := make([]byte, header.KeyLength)
	if _, err := io.ReadFull(stored, wrapped); err != nil || f.UnwrapKey == nil {
		return nil, errDamagedLog
	}
	key, err := f.UnwrapKey(string(wrapped))
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, errDamagedLog
	}
	gcm, err := cipher.NewGCM(block)
	return io.NopCloser(&chunkReader{file: f, stored: stored, gcm: gcm, room: MaxSize}), err
}

type chunkReader struct {
	file   *File
	stored io.Reader
	gcm    cipher.AEAD
	// count is the number of chunks read so far, and text is the unread rest of the last chunk.
	count uint64
	text  bytes.Buffer
	room  int64
}

func (c *chunkReader) Read(b []byte) (int, error) {
	for c.text.Len() == 0 {
		if err := c.next(); errors.Is(err, io.ErrUnexpectedEOF) {
			// A crash loses the last chunk.
			c.file.breaksOff.Store(true)
			return 0, io.EOF
		} else if err != nil {
			return 0, err
		}
	}
	return c.text.Read(b)
}

func (c *chunkReader) next() error {
	var length uint32
	if err := binary.Read(c.stored, binary.BigEndian, &length); err != nil {
		return err
	} else if length < shortestChunk || length > longestChunk {
		return errDamagedLog
	}
	chunk := make([]byte, length)
	if _, err := io.ReadFull(c.stored, chunk); errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	} else if err != nil {
		return err
	}
	// The nonce counts the chunks, so none can be dropped or moved unnoticed.
	c.count++
	nonce := binary.BigEndian.AppendUint64(make([]byte, 4, nonceSize), c.count)
	packed, err := c.gcm.Open(nil, nonce, chunk[nonceSize:], nil)
	if err != nil {
		return errDamagedLog
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return errDamagedLog
	}
	size, err := io.Copy(&c.text, io.LimitReader(unpacker, c.room+1))
	if c.room -= size; c.room < 0 {
		return errTooLarge
	} else if err != nil {
		return errDamagedLog
	}
	return nil
}
