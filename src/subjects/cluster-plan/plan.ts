// The plan as Malmok writes it. A list that would be empty is left out, since `[]` is true in Rego.
// These are type aliases so that a plan is also a `Value`.

export type Components = { dataplane: string; storage: string };

export type Downgrade = {
  code: string;
  from: string;
  to: string;
  /** Malmok's code for each probe that failed, or else our id. */
  triggeredBy: string[];
  nodes: string[];
  detail: string;
};

export type PlanWarning = { code: string; nodes?: string[]; detail: string };

export type Exclusion = { node: string; triggeredBy: string[]; detail: string };

export type NodeSummary = {
  host: string;
  role: string;
  name: string;
  os: string;
  kernel: string;
  architecture: string;
};

export type ClusterPlan = {
  requested: Components;
  actual: Components;
  downgrades?: Downgrade[];
  warnings?: PlanWarning[];
  excluded?: Exclusion[];
  nodes: string[];
  /** What Malmok's plan does not have. */
  holdshort: { cluster: string; profile: string; kubernetes: string; nodes: NodeSummary[] };
};
