// A resource monitor inside this process. The SDK's mocks would serialize each
// answer themselves; this one hands over the Struct that the test wrote.
"use strict";

const { MockMonitor } = require("@pulumi/pulumi/runtime/mocks");
const { setMockOptions } = require("@pulumi/pulumi/runtime/settings");
const { getStore } = require("@pulumi/pulumi/runtime/state");
const proto = require("@pulumi/pulumi/proto/resource_pb");

const answers = [];

// answerWith returns the name under which a resource gets this answer. The
// monitor leaves the inputs that it was sent in answer.inputs.
const answerWith = (answer) => String(answers.push(answer) - 1);

class Monitor extends MockMonitor {
  registerResource(request, reply) {
    const answer = answers[request.getName()];
    answer.inputs = request.getObject();
    reply(null, new proto.RegisterResourceResponse()
      .setUrn(answer.urn).setId(answer.id ?? "").setObject(answer.outputs)
      .setResult(answer.skipped ? proto.Result.SKIP : proto.Result.SUCCESS));
  }

  readResource(request, reply) {
    const answer = answers[request.getName()];
    reply(null, new proto.ReadResourceResponse().setUrn(answer.urn).setProperties(answer.outputs));
  }
}

// connect starts a preview or an update with an engine that accepts everything.
function connect(preview) {
  setMockOptions(new Monitor(), "project", "stack", preview);
  Object.assign(getStore(), { supportsSecrets: true, supportsResourceReferences: true, supportsOutputValues: true });
}

module.exports = { answerWith, connect };
