// Dependencies between runs, or between a scheduler's jobs.

export interface GraphNode {
  key: string;
  run: number | null;
  job: string | null;
  name: string;
  cluster: string;
  state: string;
  counts: Record<string, number>;
}

export interface GraphEdge {
  from: string;
  to: string;
  kind: "success" | "any" | "each" | "failure" | "start";
}

export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
}
