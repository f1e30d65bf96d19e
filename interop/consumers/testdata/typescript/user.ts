// Uses the printed types, so that tsc fails if they are wrong or too loose.
import * as pulumi from "@pulumi/pulumi";
import { readStackOutputs } from "./ordinary";

const network = readStackOutputs("organization/network/dev");

export const url: pulumi.Output<string> = network("db-url");
export const user: pulumi.Output<string> = network("login").user;
export const notes: pulumi.Output<(string | undefined)[]> = network("rules").apply((rules) => rules.map((rule) => rule.note));
export const tokens: pulumi.Output<Record<string, string>> = network("tokens");
// @ts-expect-error: the port is a number.
export const port: pulumi.Output<string> = network("port");
// @ts-expect-error: there is no such output.
network("vpcID");
// @ts-expect-error: not every rule has a note.
network("rules").apply((rules) => rules[0].note.length);
