package bridge

import (
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/sig"
)

// assets adapts the assets and archives of providers and of the engine.
var assets = join(
	codec.Adapt(
		func(a resource.Asset) (any, error) { return fromMember(&a) },
		func(v codec.Value) (resource.Asset, error) {
			var a asset.Asset
			err := v.Into(&a)
			return *toAsset(&a), err
		},
	),
	codec.Adapt(
		func(a resource.Archive) (any, error) { return fromMember(&a) },
		func(v codec.Value) (resource.Archive, error) {
			var a asset.Archive
			err := v.Into(&a)
			return *toArchive(&a), err
		},
	),
)

// programAssets adapts the assets and archives of programs, which have no hash.
var programAssets = join(
	codec.Adapt(func(a pulumi.AssetOrArchive) (any, error) { return fromMember(a) }, toProgramType[pulumi.AssetOrArchive, asset.Member]),
	codec.Adapt(func(a pulumi.Asset) (any, error) { return fromMember(a) }, toProgramType[pulumi.Asset, *asset.Asset]),
	codec.Adapt(func(a pulumi.Archive) (any, error) { return fromMember(a) }, toProgramType[pulumi.Archive, *asset.Archive]),
)

func fromMember(member any) (any, error) { return memberReader{}.read(member) }

// memberReader converts each archive once, however often it is nested. An archive that is
// under way has nil here.
type memberReader map[any]*asset.Archive

func (done memberReader) read(member any) (asset.Member, error) {
	switch m := member.(type) {
	case *resource.Asset:
		if m != nil {
			return newAsset(m.Path, m.URI, m.Text).WithHash(m.Hash), nil
		}
	case pulumi.Asset:
		return newAsset(m.Path(), m.URI(), m.Text()), nil
	case *resource.Archive:
		if m != nil {
			return done.archive(m, m.Path, m.URI, m.Hash, m.Assets)
		}
	case pulumi.Archive:
		return done.archive(m, m.Path(), m.URI(), "", m.Assets())
	}
	return nil, &codec.Error{Err: codec.ErrMalformed, Detail: "a member of an archive is nil, or neither an asset nor an archive"}
}

// newAsset picks among several sources as the engine does.
func newAsset(path, uri, text string) *asset.Asset {
	switch {
	case path != "":
		return asset.FromPath(path)
	case uri != "":
		return asset.FromURI(uri)
	}
	return asset.FromText(text)
}

func (done memberReader) archive(identity any, path, uri, hash string, theirs map[string]any) (asset.Member, error) {
	switch archive, met := done[identity]; {
	case path != "":
		return asset.ArchiveFromPath(path).WithHash(hash), nil
	case uri != "":
		return asset.ArchiveFromURI(uri).WithHash(hash), nil
	case met && archive == nil:
		return nil, &codec.Error{Err: codec.ErrCycle, Detail: "the archive contains itself"}
	case met:
		return archive, nil
	}
	done[identity] = nil
	members := make(map[string]asset.Member, len(theirs))
	for name, member := range theirs {
		var err error
		if members[name], err = done.read(member); err != nil {
			return nil, err
		}
	}
	done[identity] = asset.ArchiveOf(members).WithHash(hash)
	return done[identity], nil
}

func toAsset(a *asset.Asset) *resource.Asset {
	return &resource.Asset{Sig: sig.Asset, Hash: a.Hash(), Text: must(a.Text()), Path: must(a.Path()), URI: must(a.URI())}
}

func toArchive(a *asset.Archive) *resource.Archive {
	archive := &resource.Archive{Sig: sig.Archive, Hash: a.Hash(), Path: must(a.Path()), URI: must(a.URI())}
	members, isInline := a.Members()
	if isInline {
		archive.Assets = make(map[string]any, len(members))
	}
	for name, member := range members {
		switch member := member.(type) {
		case *asset.Asset:
			archive.Assets[name] = toAsset(member)
		case *asset.Archive:
			archive.Assets[name] = toArchive(member)
		}
	}
	return archive
}

// toProgramType decodes an Ours, and returns it as the Theirs that it corresponds to.
func toProgramType[Theirs any, Ours asset.Member](v codec.Value) (theirs Theirs, err error) {
	var ours Ours
	if err := v.Into(&ours); err != nil || v.Kind() == codec.KindNull {
		return theirs, err
	}
	converted, err := toProgramMember(ours)
	if err != nil {
		return theirs, &codec.Error{Err: codec.ErrType, Detail: err.Error()}
	}
	return converted.(Theirs), nil
}

var errHashOnly = errors.New("the asset or archive is only a hash, which a pulumi.Asset or pulumi.Archive cannot hold; use resource.Asset or resource.Archive")

func toProgramMember(member asset.Member) (pulumi.AssetOrArchive, error) {
	a, isAsset := member.(*asset.Asset)
	switch source := member.Source(); {
	case source == asset.HashOnly:
		return nil, errHashOnly
	case isAsset && source == asset.Path:
		return pulumi.NewFileAsset(must(a.Path())), nil
	case isAsset && source == asset.URI:
		return pulumi.NewRemoteAsset(must(a.URI())), nil
	case isAsset:
		return pulumi.NewStringAsset(must(a.Text())), nil
	case source == asset.Path:
		return pulumi.NewFileArchive(must(member.Path())), nil
	case source == asset.URI:
		return pulumi.NewRemoteArchive(must(member.URI())), nil
	}
	members := map[string]any{}
	for name, inner := range must(member.(*asset.Archive).Members()) {
		var err error
		if members[name], err = toProgramMember(inner); err != nil {
			return nil, err
		}
	}
	return pulumi.NewAssetArchive(members), nil
}
