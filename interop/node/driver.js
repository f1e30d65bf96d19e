// Runs the Node SDK for the Go tests: one JSON request a line in, one reply a line
// out. Structs travel as base64 protobuf, and the program's values as pictures.
"use strict";

const readline = require("node:readline");
const { Struct } = require("google-protobuf/google/protobuf/struct_pb");
const pulumi = require("@pulumi/pulumi");
const { DependencyResource } = require("@pulumi/pulumi/resource");
const rpc = require("@pulumi/pulumi/runtime/rpc");
const { answerWith, connect } = require("./monitor");
const { build, describe } = require("./pictures");

const readStruct = (text = "") => Struct.deserializeBinary(new Uint8Array(Buffer.from(text, "base64")));
const writeStruct = (struct) => Buffer.from(struct.serializeBinary()).toString("base64");

async function describeEach(names, get) {
  return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await describe(get(name))])));
}

const operations = {
  async serialize({ inputs, options }) {
    return { bag: writeStruct(Struct.fromJavaScript(await rpc.serializeProperties("test", build(inputs), options))) };
  },

  async serializeResource({ inputs, options }) {
    const [bag, resources] = await rpc.serializeResourceProperties("test", build(inputs), options);
    const dependencies = {};
    for (const [name, set] of resources) {
      dependencies[name] = await Promise.all([...set].map((resource) => resource.urn.promise()));
    }
    return { bag: writeStruct(Struct.fromJavaScript(bag)), dependencies };
  },

  async deserialize({ bag, keepUnknowns }) {
    return { values: await describe(rpc.deserializeProperties(readStruct(bag), keepUnknowns)) };
  },

  // A real resource, since the SDK copies inputs to outputs in a private function.
  async register({ urn, inputs, bag, names, keepUnknowns }) {
    const answer = { urn, id: "id", outputs: readStruct(bag), skipped: keepUnknowns };
    const declared = Object.fromEntries(names.map((name) => [name, undefined]));
    const resource = new pulumi.CustomResource("test:index:Custom", answerWith(answer), { ...declared, ...build(inputs) });
    await resource.urn.promise();
    return { values: await describeEach(names, (name) => resource[name]), bag: writeStruct(answer.inputs) };
  },

  async getOutput({ urn, bag, names }) {
    const reference = new pulumi.StackReference(answerWith({ urn, outputs: readStruct(bag) }));
    await reference.outputs.isKnown;
    return { values: await describeEach(names, (name) => reference.getOutput(name)) };
  },
};

function registerModules({ modules = [], showConstructor }) {
  rpc._resetResourceModules();
  rpc._resetResourcePackages();
  for (const { pkg, module, version } of modules) {
    const construct = (name, _type, urn) =>
      Object.assign(new DependencyResource(urn), { builtWith: showConstructor ? { name, version } : {} });
    rpc.registerResourceModule(pkg, module, { version, construct });
    rpc.registerResourcePackage(pkg, { version, constructProvider: construct });
  }
}

// When the SDK cannot read an answer, its outputs never settle. All that shows is
// an unhandled rejection, which would end a real program.
let failCurrent;
process.on("unhandledRejection", (error) => failCurrent(error));

async function serve(request) {
  const crashed = new Promise((_, reject) => { failCurrent = reject; });
  connect(request.preview);
  registerModules(request);
  const reply = await Promise.race([operations[request.op](request), crashed]).catch((error) => ({ error: String(error) }));
  // A late rejection must not be blamed on the next request.
  await new Promise(setImmediate);
  return reply;
}

(async () => {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    console.log(JSON.stringify(await serve(JSON.parse(line))));
  }
  // The SDK would report the outputs that never settled as leaks.
  process.removeAllListeners("exit");
})();
