import { expect, test } from "vitest";
import { brief, judge } from "../../../test/support/bundle.js";
import { valueFor } from "./optional-values.js";
import { selectValidators } from "./settings.js";

test("the most specific spelling wins", () => {
  const [validator] = selectValidators("name=operatorhubv2");
  const order = [
    "operatorhubv2:k8s-version",
    "operatorhub/v2:k8s-version",
    "OPERATORHUBV2-k8s-version",
    "operatorhub:k8s-version",
    "OPERATORHUB-k8s-version",
    "operatorframework:k8s-version",
    "k8s-version",
  ];
  const winners = order.map((_, index) =>
    valueFor(validator, "k8s-version", Object.fromEntries(order.slice(index).map((key) => [key, key]))),
  );
  expect(winners).toEqual(order);
});

test("a prefix does not reach other validators", () => {
  const [validator] = selectValidators("name=operatorhub");
  expect(
    valueFor(validator, "k8s-version", { "operatorframework:k8s-version": "1", "operatorhubv2:k8s-version": "2" }),
  ).toBe("");
});

test("two validators that disagree give one finding, at the higher severity", () => {
  const result = judge((b) => {
    b.add("policy/v1beta1", "PodDisruptionBudget");
    b.values = { "k8s-version": "1.24", "alpha-deprecated-apis:k8s-version": "1.25" };
  });
  expect(brief(result)).toEqual(["error olm/removed-api apiVersion"]);
});
