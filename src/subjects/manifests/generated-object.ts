import type { Place, Position } from "../../core/finding.js";
import type { Path, Value } from "../../core/value.js";
import { KubeObject } from "../../k8s/object.js";

/** The file that a user would edit to change an object, and a field's place in it. */
export interface Author {
  file: string;
  locate: (path: Path, excerpt: "field" | "key") => Position | undefined;
}

/** An object that helm or kustomize made. Its findings point at what it was made from. */
export class GeneratedObject extends KubeObject {
  constructor(
    made: KubeObject,
    private readonly author: Author,
    value: Value = made.value,
  ) {
    super(value, made.ref, made.origin);
  }

  protected override place(path: Path, excerpt: "field" | "key"): Place {
    const { file, locate } = this.author;
    return { file, path, object: this.ref, locate: () => locate(path, excerpt) };
  }
}
