import { Anchor, Group, Text, VisuallyHidden } from "@mantine/core";
import { type CSSProperties, useId, useMemo } from "react";
import { Link } from "wouter";
import type { Graph, GraphEdge, GraphNode } from "../api/graph";
import { counted, listed } from "../text/format";
import { TaskBar } from "../ui/Bar";
import { Notes, Subheading } from "../ui/Page";
import { StateMark } from "../ui/State";
import { kindOf } from "../ui/states";
import { BOX, draw } from "./layout";
import "./graph.css";

// Laying out more would freeze the page.
const MOST_DRAWN = 300;

const CONDITIONS: Record<GraphEdge["kind"], string> = {
  success: "succeeds",
  any: "ends",
  each: "each task",
  failure: "fails",
  start: "starts",
};

function Box({ node, after, style }: { node: GraphNode; after?: string; style?: CSSProperties }) {
  const counts = { done: 0, failed: 0, running: 0, cancelled: 0, waiting: 0 };
  for (const [state, count] of Object.entries(node.counts)) counts[kindOf(state)] += count;
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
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
          node.job === null ? node.run !== null && `run ${node.run}` : `job ${node.job}`,
          node.state,
          total > 1 && counted(total, node.job === null ? "task" : "job"),
        )}
      </Text>
      <TaskBar counts={counts} height={6} />
      {after && <VisuallyHidden>Waits for {after}</VisuallyHidden>}
    </li>
  );
}

function Linked({ nodes, edges }: Graph) {
  const { width, height, corners, arrows } = useMemo(() => draw(edges.slice(0, MOST_DRAWN)), [edges]);
  const arrowhead = useId();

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
          {nodes
            .filter(({ key }) => corners.has(key))
            .map((node) => (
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
          {edges.length > 0 && <Subheading>With no dependencies</Subheading>}
          <ul className="graph-loose">
            {loose.slice(0, MOST_DRAWN).map((node) => (
              <Box key={node.key} node={node} />
            ))}
          </ul>
        </>
      )}
      {Math.max(edges.length, loose.length) > MOST_DRAWN && (
        <Notes notes={["This is only a part of it. The command ferry graph prints it all, for Graphviz."]} />
      )}
    </>
  );
}
