package source_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/tool/internal/source"
)

func TestAChangeIsNoticedEvenWithTheSameSizeAndTime(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(name, []byte("before"), 0o600))
	info, err := os.Stat(name)
	require.NoError(t, err)
	file, err := new(source.Opener).Open(name)
	require.NoError(t, err)
	text, err := file.Head(100)
	require.NoError(t, err)
	assert.Equal(t, "before", string(text))

	require.NoError(t, os.WriteFile(name, []byte("behind"), 0o600))
	require.NoError(t, os.Chtimes(name, info.ModTime(), info.ModTime()))
	_, err = file.Head(100)
	require.ErrorIs(t, err, source.ErrChanged)

	require.NoError(t, os.Remove(name))
	_, err = file.Head(100)
	require.ErrorIs(t, err, source.ErrChanged)
}

func TestFilesOfAFolder(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"b.json", "a/.hidden/c.json", "a/locks/d.json"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), nil, 0o600))
	}
	var names []string
	for name, err := range source.Files(folder, func(path string) bool { return path != "a/locks" }) {
		require.NoError(t, err)
		names = append(names, name)
	}
	assert.Equal(t, []string{filepath.Join(folder, "a/.hidden/c.json"), filepath.Join(folder, "b.json")}, names)
	assert.True(t, source.IsFolder(folder))
	assert.False(t, source.IsFolder(names[0]))
}
