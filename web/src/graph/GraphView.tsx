import { Anchor, Group, Text, VisuallyHidden } from "@mantine/core";
import { type CSSProperties, useId, useMemo } from "react";
import { Link } from "wouter";
import type { Graph, GraphEdge, GraphNode } from "../api/graph";
import { counted, listed } from "../text/format";
import { Bar } from "../ui/Bar";
import { Subheading } from "../ui/Page";
import { StateMark } from "../ui/State";
import { kindOf, LOOKS } from "../ui/states";
import { BOX, draw } from "./layout";
import "./graph.css";

const CONDITIONS: Record<GraphEdge["kind"], string> = {
  success: "succeeds",
  any: "ends",
  each: "each task",
  failure: "fails",
  start: "starts",
};

function Box({ node, after, style }: { node: GraphNode; after?: string; style?: CSSProperties }) {
  const counts = Object.entries(node.counts).sort(([a], [b]) => Number(b === "done") - Number(a === "done"));
  const total = counts.reduce((sum, [, count]) => sum + count, 0);
  const name = { fw: 600, truncate: true, title: node.name, children: node.name };
  return (
    <li className="graph-box" style={style} data-state={node.state}>
      <Group gap={6} wrap="nowrap">
        <StateMark state={node.state} />
        {node.run === null ? (
          <Text {...name} />
        ) : (
          <Anchor component={Link} href={`/runs/${node.run}`} {...name} />
        )}
      </Group>
      <Text size="xs" c="dimmed" truncate>
        {listed(
          node.run === null ? node.job && `job ${node.job}` : `run ${node.run}`,
          node.state,
          total > 1 && counted(total, node.run === null ? "job" : "task"),
        )}
      </Text>
      <Bar
        parts={counts.map(([state, value]) => ({ ...LOOKS[kindOf(state)], label: state, value }))}
        height={6}
      />
      {after && <VisuallyHidden>Waits for {after}</VisuallyHidden>}
    </li>
  );
}

function Linked({ nodes, edges }: Graph) {
  const drawing = useMemo(() => draw(edges), [edges]);
  const arrowhead = useId();
  const { width, height, corners, arrows } = drawing;
  const names = new Map(nodes.map((node) => [node.key, node.name]));
  const after = ({ key }: GraphNode) =>
    edges
      .filter(({ to }) => to === key)
      .map(({ from, kind }) => `${names.get(from) ?? from} (${CONDITIONS[kind]})`)
      .join(", ");
  return (
    <div className="scroller">
      <div className="graph" style={{ width, height }}>
        <svg width={width} height={height} aria-hidden>
          <marker id={arrowhead} viewBox="0 0 8 8" refX={8} refY={4} markerWidth={6} markerHeight={6}>
            <path d="M0 0L8 4L0 8z" fill="currentColor" />
          </marker>
          {arrows.map(({ path, kind }, index) => (
            <path key={index} d={path} className={`arrow ${kind}`} markerEnd={`url(#${arrowhead})`} />
          ))}
          {arrows.map(({ middle, kind }, index) => (
            <text key={index} {...middle}>
              {CONDITIONS[kind]}
            </text>
          ))}
        </svg>
        <ul>
          {nodes.map((node) => (
            <Box
              key={node.key}
              node={node}
              after={after(node)}
              style={{ ...BOX, ...corners.get(node.key) }}
            />
          ))}
        </ul>
      </div>
    </div>
  );
}

/** What has no arrow is listed apart, or it would make the drawing one tall column. */
export function GraphView({ graph: { nodes, edges } }: { graph: Graph }) {
  const linked = new Set(edges.flatMap(({ from, to }) => [from, to]));
  const loose = nodes.filter(({ key }) => !linked.has(key));
  return (
    <>
      {edges.length > 0 && <Linked nodes={nodes.filter(({ key }) => linked.has(key))} edges={edges} />}
      {loose.length > 0 && (
        <>
          <Subheading>With no dependencies</Subheading>
          <ul className="graph-loose">
            {loose.map((node) => (
              <Box key={node.key} node={node} />
            ))}
          </ul>
        </>
      )}
    </>
  );
}
