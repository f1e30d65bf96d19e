// Turns a program's values into pictures and back. A picture is plain JSON in which
// whatever JSON cannot say is an object with the key "$js".
"use strict";

const pulumi = require("@pulumi/pulumi");
const { DependencyResource } = require("@pulumi/pulumi/resource");
const { answerWith } = require("./monitor");

const sources = {
  StringAsset: "text", FileAsset: "path", RemoteAsset: "uri",
  AssetArchive: "assets", FileArchive: "path", RemoteArchive: "uri",
};

const mapValues = (object, f) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, f(v)]));

// build returns the value in a picture, made as a program would make it.
function build(picture) {
  if (picture === null || typeof picture !== "object") return picture;
  if (Array.isArray(picture)) return picture.map(build);
  switch (picture.$js) {
    case undefined: return mapValues(picture, build);
    case "undefined": return undefined;
    case "unknown": return pulumi.unknown;
    case "function": return () => {};
    case "promise": return Promise.resolve(build(picture.value));
    case "number": return Number(picture.text);
    case "output": return buildOutput(picture);
    case "resource": return buildResource(picture);
    default: return new pulumi.asset[picture.$js](build(picture.source));
  }
}

function buildOutput({ value, secret, dependencies = [] }) {
  const urns = dependencies.map((urn) => new DependencyResource(urn).urn);
  const output = pulumi.all([build(value), ...urns]).apply(([first]) => first);
  return secret ? pulumi.secret(output) : output;
}

// A resource with no id is a remote component, and one with an empty id is not created yet.
function buildResource({ urn, id }) {
  const name = answerWith({ urn, id });
  return id === undefined
    ? new pulumi.ComponentResource("test:index:Component", name, {}, {}, true)
    : new pulumi.CustomResource("test:index:Custom", name, {});
}

// describe returns the picture of a value.
async function describe(value) {
  if (value === undefined) return { $js: "undefined" };
  if (Object.is(value, -0)) return { $js: "number", text: "-0" };
  if (typeof value === "number" && !Number.isFinite(value)) return { $js: "number", text: String(value) };
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return Promise.all(value.map(describe));
  if (pulumi.isUnknown(value)) return { $js: "unknown" };
  if (pulumi.Output.isInstance(value)) return describeOutput(value);
  if (pulumi.Resource.isInstance(value)) return { $js: "resource", urn: await value.urn.promise(), ...value.builtWith };
  if (pulumi.asset.Asset.isInstance(value) || pulumi.asset.Archive.isInstance(value)) return describeAsset(value);
  return Object.fromEntries(await Promise.all(Object.entries(value).map(async ([k, v]) => [k, await describe(v)])));
}

async function describeOutput(output) {
  const value = await output.promise(true);
  const opaque = !(await output.isKnown) && !pulumi.containsUnknowns(value);
  const urns = await Promise.all([...(await output.allResources())].map((resource) => resource.urn.promise()));
  return {
    $js: "output",
    value: await describe(opaque ? pulumi.unknown : value),
    secret: Boolean(await output.isSecret),
    dependencies: [...new Set(urns)].sort(),
  };
}

// An output copies an asset into a plain object, so only its fields tell its class.
async function describeAsset(value) {
  const kind = pulumi.asset.Asset.isInstance(value) ? "Asset" : "Archive";
  const [name, field] = Object.entries(sources).find(([name, field]) => name.endsWith(kind) && field in value);
  return { $js: name, source: await describe(await value[field]) };
}

module.exports = { build, describe };
