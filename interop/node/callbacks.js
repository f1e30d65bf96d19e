// A program with hooks and transforms on Pulumi's Node SDK, which the tests run against monitortest.
"use strict";

const pulumi = require("@pulumi/pulumi");

const server = (name, opts) => new pulumi.CustomResource("cloud:index:Server", name, {}, opts);

const first = server("first");
const afterFirst = ({ props, opts }) => ({ props, opts: { ...opts, dependsOn: [first] } });
const announce = new pulumi.ResourceHook("announce", (args) => pulumi.log.info(`created ${args.newOutputs.host}`));
server("second", { transforms: [afterFirst], hooks: { afterCreate: [announce] } });

pulumi.runtime.registerResourceTransform((args) => (args.name === "third" ? afterFirst(args) : undefined));
server("third");

pulumi.runtime.registerInvokeTransform(({ args, opts }) => ({ args: { ...args, zone: "b" }, opts }));
module.exports = { args: pulumi.runtime.invokeOutput("cloud:index:getRegion", {}).args };
