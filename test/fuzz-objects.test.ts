import { CelProgram, compileCel } from "../src/cel/cel.js";
import { untypedValue } from "../src/cel/data.js";
import { DYN } from "../src/cel/types.js";
import { isExempt } from "../src/host/proxy.js";
import { parseGitTarget } from "../src/kustomize/remote.js";
import { parseCidr, parseIp } from "../src/objects/validate/addresses.js";
import { BadExpression, expand } from "../src/subjects/flux/expand.js";
import { readFixtures } from "./support/api-server/fixtures.js";
import { record } from "./support/api-server/judge.js";
import { generateExpression, SPEC } from "./support/cel-expressions.js";
import { changeValue, valueFor } from "./support/custom/objects.js";
import { changeSchema, crdOf, schemaMaker } from "./support/custom/schemas.js";
import { expectSound, fuzz } from "./support/fuzz.js";
import { damageObject, mutate } from "./support/mutate.js";

const FIXTURES = readFixtures();
const CEL_PIECES = String.raw`? : && || ! in .? [? ( ) r' b" ''' \u \x 0x 1u has( dyn( .all(x, null`.split(" ");

const circumstances = ({ pick }) => ({
  version: pick(["1.25", "1.29", "1.34", "1.37"]),
  method: pick(["create", "client-side", "server-side", "unknown"]),
});

const isAccepted = async (input) => expectSound(await record(input.object, input), input);

const objectTarget = (name, make) => ({ name, quick: 400, make, run: isAccepted });

fuzz([
  objectTarget("built-in objects", (random) => {
    const fixture = random.pick(FIXTURES);
    const old = random.pick([undefined, undefined, fixture, damageObject(random, fixture)]);
    return { object: damageObject(random, fixture), stored: old && { object: old }, ...circumstances(random) };
  }),
  objectTarget("CRDs", (random) => {
    const schema = schemaMaker(random)();
    const crd = crdOf(0, random.below(3) ? schema : changeSchema(schema, random).schema, random.below(2) === 0);
    return {
      object: damageObject(random, crd),
      stored: random.pick([undefined, { object: crd }]),
      ...circumstances(random),
    };
  }),
  objectTarget("custom objects", (random) => {
    const schema = schemaMaker(random)();
    const crd = crdOf(0, schema, random.below(2) === 0);
    const body = valueFor(schema, random);
    const thing = (fields) => ({ ...fields, apiVersion: "g0.example.com/v1", kind: "Thing", metadata: { name: "a" } });
    return {
      object: random.below(2) ? damageObject(random, thing(body)) : thing(changeValue(body, schema, random)),
      stored: random.pick([undefined, { object: thing(body) }]),
      held: [random.below(3) ? crd : damageObject(random, crd)],
      ...circumstances(random),
    };
  }),
  {
    name: "CEL",
    quick: 2000,
    make: (random) => mutate(random, [generateExpression(random)], CEL_PIECES),
    run(text) {
      const program = compileCel(text, { variables: { object: DYN } });
      if (program instanceof CelProgram) program.evaluate({ object: untypedValue({ spec: SPEC }) }, 0.3);
      return program instanceof CelProgram;
    },
  },
  {
    name: "Flux's variables",
    quick: 5000,
    errors: [BadExpression],
    make: (random) =>
      mutate(
        random,
        ["a: ${A} $${B}", "${B:=${A:1:2}}", "${A//[a-c]/\\/x}", "${#A} ${A##*b} ${A%c?} ${A^^}"],
        "${ } : :- / // # %% [ ] [! * ? \\ -9".split(" "),
      ),
    run: (text) => typeof expand(text, (name) => (name === "A" ? "abc/déf" : undefined)) === "string",
  },
  {
    name: "addresses",
    quick: 5000,
    make: (random) =>
      mutate(
        random,
        ["10.0.0.1", "10.0.0.0/8,.example.com:443", "[::1]:80", "fe80::1/64", "git@example.com:a/b.git//c?ref=v1"],
        ":: ::ffff: /0 /129 %eth0 https:// git:: _git/ *.".split(" "),
      ),
    run: (text) =>
      [
        parseIp(text),
        parseCidr(text),
        parseGitTarget(text),
        ...["10.0.0.1", "[fe80::1]", "a.example.com"].map((host) => isExempt(new URL(`https://${host}`), text)),
      ].some(Boolean),
  },
]);
