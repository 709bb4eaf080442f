import { expect, test, vi } from "vitest";
import { shelveSchemas } from "./shelve-schemas.js";

const schemaOf = (field) => ({ openAPIV3Schema: { type: "object", properties: { [field]: { type: "string" } } } });
const crd = (): any => ({
  spec: { validation: schemaOf("a"), versions: [{ schema: schemaOf("b") }, null, { schema: schemaOf("c") }, {}] },
});

test("a shelved CRD is whole, and is read again only when its fields are looked at", () => {
  const [value, readAgain] = [crd(), vi.fn<() => any>(crd)];
  shelveSchemas(value, readAgain);
  expect(value.spec.versions[0].schema.openAPIV3Schema.type).toBe("object");
  expect(readAgain).not.toHaveBeenCalled();

  expect(JSON.stringify(value)).toBe(JSON.stringify(crd()));
  expect(structuredClone(value)).toEqual(crd());
  expect(readAgain).toHaveBeenCalledTimes(1);
});
