// Where the boxes and arrows of a graph go.
import {
  type EdgeLabel,
  Graph as Layout,
  type GraphLabel,
  layout,
  type NodeLabel,
  type Point,
} from "@dagrejs/dagre";
import type { GraphEdge } from "../api/graph";

export const BOX = { width: 204, height: 82 };
const LABEL = { width: 64, height: 16, labelpos: "c" } as const;

export interface Drawing {
  width: number;
  height: number;
  corners: Map<string, { left: number; top: number }>;
  arrows: (GraphEdge & { path: string; middle: Point })[];
}

/** Leaves and meets each point level, which suits a graph that flows to the right. */
function curveThrough(points: Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      if (!last) return `M${x},${y}`;
      const halfway = (last.x + x) / 2;
      return `C${halfway},${last.y} ${halfway},${y} ${x},${y}`;
    })
    .join("");
}

export function draw(edges: GraphEdge[]): Drawing {
  const graph = new Layout<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ rankdir: "LR", nodesep: 22, ranksep: 48, marginx: 4, marginy: 4 });
  for (const { from, to, kind } of edges) {
    graph.setNode(from, { ...BOX });
    graph.setNode(to, { ...BOX });
    graph.setEdge(from, to, { ...LABEL }, kind);
  }
  layout(graph);

  const at = (key: string, across: number, down: number): Point => {
    const { x = 0, y = 0 } = graph.node(key);
    return { x: x + (across * BOX.width) / 2, y: y + (down * BOX.height) / 2 };
  };
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    corners: new Map(graph.nodes().map((key) => [key, { left: at(key, -1, -1).x, top: at(key, -1, -1).y }])),
    arrows: edges.map((edge) => {
      const { points = [], x = 0, y = 0 } = graph.edge(edge.from, edge.to, edge.kind);
      const path = curveThrough([at(edge.from, 1, 0), ...points.slice(1, -1), at(edge.to, -1, 0)]);
      return { ...edge, path, middle: { x, y } };
    }),
  };
}
