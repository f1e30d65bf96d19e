package assetio

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/pvwire/pvwire/asset"
)

// Hash returns the hash that the engine gives an asset or archive: the SHA-256,
// in hex, of an asset's contents, of an archive file's own bytes, or else of what
// [Loader.WriteTar] writes. As in the engine, a recorded hash is trusted.
func (l Loader) Hash(m asset.Member) (string, error) {
	sum := sha256.New()
	var err error
	switch m := m.(type) {
	case *asset.Asset:
		if m != nil && m.Hash() != "" {
			return m.Hash(), nil
		}
		err = l.copyAsset(sum, m)
	case *asset.Archive:
		if m != nil && m.Hash() != "" {
			return m.Hash(), nil
		}
		var copied bool
		if copied, err = l.copyPacked(sum, m, func(p packing) bool { return p != unpacked }); !copied {
			err = l.WriteTar(sum, m)
		}
	default:
		err = fmt.Errorf("%w: the asset or archive is nil", ErrNoContents)
	}
	if err != nil {
		return "", err
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

func (l Loader) copyAsset(w io.Writer, a *asset.Asset) error {
	contents, err := l.Open(a)
	if err != nil {
		return err
	}
	defer contents.Close()
	_, err = io.Copy(w, contents)
	return err
}

// WithHashes returns a copy of an asset or archive with every missing hash filled
// in, those of an archive's members included, as the engine does on receipt.
func (l Loader) WithHashes(m asset.Member) (asset.Member, error) {
	hash, err := l.Hash(m)
	if err != nil {
		return nil, err
	}
	archive, isArchive := m.(*asset.Archive)
	if !isArchive {
		return m.(*asset.Asset).WithHash(hash), nil
	}
	members, inline := archive.Members()
	if !inline {
		return archive.WithHash(hash), nil
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if members[name], err = l.WithHashes(members[name]); err != nil {
			return nil, fmt.Errorf("member %q: %w", name, err)
		}
	}
	return asset.ArchiveOf(members).WithHash(hash), nil
}
