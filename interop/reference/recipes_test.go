package reference

import (
	"errors"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/asset/assetio"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
)

// step is pvwire's counterpart of one or more fields of plugin.MarshalOptions.
type step func(codec.Value) (codec.Value, error)

// likeMarshal does what plugin.MarshalProperties does before it writes.
func likeMarshal(v codec.Value, o plugin.MarshalOptions) (codec.Value, error) {
	loader := assetio.Loader{Dir: o.WorkingDirectory}
	return apply(v,
		when(o.SkipInternalKeys, skipInternalKeys),
		when(o.SkipNulls, infallible(sdk.SkipNulls)),
		when(o.RejectAssets, eachFile(rejectFile)),
		when(o.ElideAssetContents, eachFile(elide(loader))),
		when(o.ComputeAssetHashes, eachFile(hashOutermost(loader))),
		downgrade(o),
		when(o.KeepOutputValues && o.UpgradeToOutputValues, infallible(sdk.UpgradeToOutputs)),
	)
}

// likeUnmarshal does what plugin.UnmarshalProperties does after it reads.
func likeUnmarshal(v codec.Value, o plugin.MarshalOptions) (codec.Value, error) {
	o.KeepByteString = true
	return apply(v,
		when(o.SkipNulls, infallible(sdk.SkipNulls)),
		when(o.RejectAssets, eachFile(rejectFile)),
		when(o.ComputeAssetHashes, eachFile(assetio.Loader{Dir: o.WorkingDirectory}.WithHashes)),
		downgrade(o),
		when(o.KeepOutputValues && o.UpgradeToOutputValues, infallible(sdk.UpgradeToOutputs)),
		when(o.SkipInternalKeys, skipInternalKeys),
	)
}

func apply(v codec.Value, steps ...step) (_ codec.Value, err error) {
	for _, step := range steps {
		if v, err = step(v); err != nil {
			break
		}
	}
	return v, err
}

func when(wanted bool, s step) step {
	if wanted {
		return s
	}
	return func(v codec.Value) (codec.Value, error) { return v, nil }
}

func infallible(f func(codec.Value) codec.Value) step {
	return func(v codec.Value) (codec.Value, error) { return f(v), nil }
}

func downgrade(o plugin.MarshalOptions) step {
	var peer sdk.Features
	for feature, kept := range map[sdk.Feature]bool{
		sdk.Secrets: o.KeepSecrets, sdk.References: o.KeepResources, sdk.OutputValues: o.KeepOutputValues,
		sdk.ByteStrings: o.KeepByteString, sdk.Unknowns: o.KeepUnknowns && !o.RejectUnknowns,
	} {
		if kept {
			peer = peer.With(feature)
		}
	}
	opts := []codec.Option{codec.RevealSecrets()}
	if !o.RejectUnknowns {
		opts = append(opts, sdk.DropUnknowns())
	}
	return func(v codec.Value) (codec.Value, error) { return sdk.Downgrade(v, peer, opts...) }
}

func skipInternalKeys(bag codec.Value) (codec.Value, error) {
	return bag.Transform(func(path codec.Path, v codec.Value) (codec.Value, error) {
		if path.Len() == 1 && strings.HasPrefix(path.Steps()[0].Key, "__") {
			return v, codec.Omit
		}
		return v, nil
	})
}

type fileStep func(asset.Member) (asset.Member, error)

func eachFile(f fileStep) step {
	return func(bag codec.Value) (codec.Value, error) {
		return bag.Transform(func(_ codec.Path, v codec.Value) (codec.Value, error) {
			if v.Kind() != codec.KindAsset && v.Kind() != codec.KindArchive {
				return v, nil
			}
			var member asset.Member
			if err := v.Into(&member, codec.RevealSecrets(), codec.DropDependencies()); err != nil {
				return v, err
			}
			member, err := f(member)
			if err != nil {
				return v, err
			}
			return codec.ValueOf(member)
		})
	}
}

func rejectFile(asset.Member) (asset.Member, error) { return nil, errors.New("no assets here") }

func elide(loader assetio.Loader) fileStep {
	return func(m asset.Member) (asset.Member, error) {
		hash, err := loader.Hash(m)
		if _, isAsset := m.(*asset.Asset); isAsset {
			return asset.FromHash(hash), err
		}
		return asset.ArchiveFromHash(hash), err
	}
}

func hashOutermost(loader assetio.Loader) fileStep {
	return func(m asset.Member) (asset.Member, error) {
		hash, err := loader.Hash(m)
		if a, isAsset := m.(*asset.Asset); isAsset {
			return a.WithHash(hash), err
		}
		return m.(*asset.Archive).WithHash(hash), err
	}
}
