package assetio_test

import (
	"fmt"
	"log"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/asset/assetio"
	"github.com/pvwire/pvwire/codec"
)

func ExampleLoader_Files() {
	loader := assetio.Loader{Dir: "../../testdata/assets"}
	bundle := asset.ArchiveOf(map[string]asset.Member{
		"VERSION": asset.FromText("1.0"),
		"www":     asset.ArchiveFromPath("site"),
	})
	for file, err := range loader.Files(bundle) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(file.Name, file.Size)
	}
	// Output:
	// VERSION 3
	// www/css/main.css 14
	// www/index.html 12
}

// Fill in the hash of every asset and archive in a value, secret ones included.
func ExampleLoader_WithHashes() {
	loader := assetio.Loader{Dir: "../../testdata/assets"}
	inputs, _ := codec.ValueOf(map[string]any{"code": asset.FromText("hello")})

	hashed, err := inputs.Transform(func(_ codec.Path, v codec.Value) (codec.Value, error) {
		var member asset.Member
		if v.Kind() != codec.KindAsset && v.Kind() != codec.KindArchive {
			return v, nil
		}
		if err := v.Into(&member, codec.RevealSecrets(), codec.DropDependencies()); err != nil {
			return v, err
		}
		member, err := loader.WithHashes(member)
		if err != nil {
			return v, err
		}
		return codec.ValueOf(member) // Transform puts the marks back.
	})
	fmt.Println(hashed, err)
	// Output: {"code": {"asset": {"hash": "2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824", "text": "hello"}}} <nil>
}

// Shrink an asset to its hash, as the engine does for Diff, Read and Delete.
// Hashing first keeps an asset with no recorded hash from looking empty.
func ExampleLoader_Hash() {
	loader := assetio.Loader{Dir: "../../testdata/assets"}
	inputs, _ := codec.ValueOf(map[string]any{"code": asset.FromPath("hello.txt")})

	elided, err := inputs.Transform(func(_ codec.Path, v codec.Value) (codec.Value, error) {
		if a, ok := v.Reveal().AsAsset(); ok {
			hash, err := loader.Hash(a)
			if err != nil {
				return v, err
			}
			return codec.ValueOf(asset.FromHash(hash))
		}
		return v, nil // Archives go the same way, with AsArchive and ArchiveFromHash.
	})
	fmt.Println(elided, err)
	// Output: {"code": {"asset": {"hash": "853ff93762a06ddbf722c4ebe9ddd66d8f63ddaea97f521c3ecc20da7c976020"}}} <nil>
}
