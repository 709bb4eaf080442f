import { expect, test } from "vitest";
import { scratch } from "../../../test/support/scratch.js";
import { gatherSettings, selectValidators } from "./settings.js";

const names = (selector) =>
  selectValidators(selector)
    .map(({ name }) => name)
    .join(" ");

test.for([
  ["", ""],
  ["suite=operatorframework", "operatorhubv2 capabilities categories alpha-deprecated-apis good-practices"],
  ["suite, name notin (operatorhubv2,categories,capabilities)", "alpha-deprecated-apis good-practices"],
  ["suite!=operatorframework", "operatorhub community multiarch extra"],
  ["name in (operatorhub/v2, standardcategories)", "operatorhubv2 categories"],
])("%j selects %j", ([selector, selected]) => expect(names(selector)).toBe(selected));

test("a selector that matches nothing is refused", () => {
  expect(() => names("name=categories,name=capabilities")).toThrow("selects no validator");
});

test("a custom list of categories replaces the standard one, or is refused", () => {
  const folder = scratch({ good: '\uFEFF{"categories": ["Lights"]}', bad: '["Lights"]' });
  const read = (name) => gatherSettings(selectValidators("name=categories"), {}, `${folder}/${name}`).categories;
  expect(read("good")).toEqual(["Lights"]);
  expect(() => read("bad")).toThrow("is not JSON of the form");
  expect(() => read("absent")).toThrow("does not exist");
});
