package cli

import (
	"crypto/sha256"
	"encoding/hex"
	"io"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/asset/assetio"
)

func hashCommand(s *session) *cobra.Command {
	var archive bool
	c := command(&cobra.Command{
		Use:   "hash PATH",
		Short: "Print the hash that the engine gives an asset or archive",
		Long: `Print the hash that the engine gives the file at PATH as an asset. With --archive,
PATH is a directory, or a .tar, .tgz, .tar.gz, .zip or .jar file.`,
		Example: `  pvwire hash index.html
  pvwire hash --archive ./site`,
	}, 1, 1, func(args []string) error { return runHash(s, args[0], archive) })
	c.Flags().BoolVar(&archive, "archive", false, "hash PATH as an archive")
	return c
}

func runHash(s *session, path string, archive bool) error {
	hash, err := hashOf(s.stdin, path, archive)
	if err != nil {
		return err
	}
	p := s.printer()
	if p.WantsJSON() {
		return p.JSON(map[string]string{"hash": hash})
	}
	p.Printf("%s\n", hash)
	return nil
}

func hashOf(stdin io.Reader, path string, archive bool) (string, error) {
	loader := assetio.Loader{Dir: "."}
	switch {
	case path == "-":
		// An asset and an archive file alike are hashed by their own bytes.
		sum := sha256.New()
		_, err := io.Copy(sum, stdin)
		return hex.EncodeToString(sum.Sum(nil)), err
	case archive:
		return loader.Hash(asset.ArchiveFromPath(path))
	}
	return loader.Hash(asset.FromPath(path))
}
