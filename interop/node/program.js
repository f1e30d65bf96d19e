// An ordinary program on Pulumi's Node SDK, which the tests run against monitortest.
"use strict";

const pulumi = require("@pulumi/pulumi");

class Server extends pulumi.CustomResource {
  constructor(name, args, opts) {
    super("cloud:index:Server", name, { host: undefined, token: undefined, ...args }, opts);
  }
}

pulumi.runtime.registerResourceTransform(({ type, props, opts }) =>
  type === "cloud:index:Server" ? { props: { ...props, team: "web" }, opts } : undefined);

const password = new pulumi.Config().requireSecret("password");
const network = new pulumi.StackReference("acme/network/prod");
const site = new pulumi.ComponentResource("my:index:Site", "site", {}, { protect: true });
const first = new Server("first", { password, subnet: network.requireOutput("subnet") },
  { parent: site, additionalSecretOutputs: ["token"] });
const second = new Server("second", { follows: first.host });

module.exports = {
  host: second.host,
  password: first.password,
  token: first.token,
  key: network.getOutput("key"),
  region: pulumi.runtime.invokeOutput("cloud:index:getRegion", { of: first.host }).name,
};
