import { Badge, Group, Stack, Text } from "@mantine/core";
import { useAnswer } from "../api/answers";
import type { Capacity, Occupancy, QueueStock } from "../api/clusters";
import { addressOf } from "../text/address";
import { amount, counted, listed, size, span } from "../text/format";
import { Answered, Warning } from "../ui/Answered";
import { Bar, Legend } from "../ui/Bar";
import { type Column, DataTable } from "../ui/DataTable";
import { Card, Figure, Notes } from "../ui/Page";
import { BLUE, FAINT, LOOKS } from "../ui/states";

const FILLS = [
  { part: "allocated", label: "in use", colour: BLUE },
  { part: "idle", label: "idle", colour: FAINT },
  { part: "other", label: "down or reserved", colour: LOOKS.cancelled.colour, pattern: "hatched" },
] as const;

function OccupancyBar({ of }: { of: Occupancy }) {
  return <Bar parts={FILLS.map((fill) => ({ ...fill, value: of[fill.part] }))} />;
}

function Idle({ label, of }: { label: string; of: Occupancy }) {
  if (of.total === 0) return null;
  const note = (
    <Stack gap={6}>
      of {amount(of.total)}
      <OccupancyBar of={of} />
    </Stack>
  );
  return <Figure label={label} value={amount(of.idle)} note={note} />;
}

function idleOf({ idle, total }: Occupancy): string {
  return total === 0 ? amount(null) : `${amount(idle)} of ${amount(total)}`;
}

function limitsOf({ max_seconds, max_cpus, max_memory_bytes }: QueueStock): string {
  return (
    listed(
      max_seconds !== null && span(max_seconds),
      max_cpus !== null && counted(max_cpus, "core"),
      max_memory_bytes !== null && size(max_memory_bytes),
    ) || "none"
  );
}

const COLUMNS: Column<QueueStock>[] = [
  {
    title: "Queue",
    cell: (queue) => (
      <Group gap="0 8px">
        {queue.name}
        {queue.default && (
          <Badge variant="default" size="sm" tt="none">
            default
          </Badge>
        )}
        {queue.closed && (
          <Badge variant="default" size="sm" tt="none">
            closed
          </Badge>
        )}
      </Group>
    ),
  },
  { title: "Cores", cell: (queue) => <OccupancyBar of={queue.cpus} />, width: "24%", isDetail: true },
  { title: "Idle cores", cell: (queue) => idleOf(queue.cpus), isNumber: true },
  { title: "Idle GPUs", cell: (queue) => idleOf(queue.gpus), isNumber: true, isDetail: true },
  {
    title: "Largest node",
    cell: (queue) =>
      listed(
        counted(queue.node_cpus, "core"),
        queue.node_memory_bytes !== null && size(queue.node_memory_bytes),
      ),
    isNumber: true,
    isDetail: true,
  },
  { title: "Limits", cell: limitsOf, isNumber: true, isDetail: true },
  { title: "Waiting", cell: (queue) => amount(queue.waiting_jobs), isNumber: true },
];

function Stock({ capacity }: { capacity: Capacity }) {
  if (capacity.problem) return <Warning what={capacity.problem} />;
  if (capacity.cpus.total === 0)
    return <Text c="dimmed">It shows no nodes. {capacity.unknown.join(" ")}</Text>;
  return (
    <>
      <dl className="figures">
        <Idle label="Idle cores" of={capacity.cpus} />
        <Idle label="Idle GPUs" of={capacity.gpus} />
        <Idle label="Idle nodes" of={capacity.nodes} />
        <Figure
          label="Waiting jobs"
          value={amount(capacity.waiting_jobs)}
          note={`for ${counted(capacity.waiting_cpus, "core")}`}
        />
      </dl>
      {capacity.queues.length > 0 && (
        <DataTable
          label="Queues"
          columns={COLUMNS}
          rows={capacity.queues}
          keyOf={(queue) => queue.name}
          atFirst={12}
        />
      )}
      <Notes notes={capacity.unknown} />
    </>
  );
}

export function CapacityCard({ cluster }: { cluster: string }) {
  const answer = useAnswer<[Capacity]>(addressOf("/api/capacity", { on: cluster }), { every: 30_000 });
  return (
    <Card title={`Capacity of ${cluster}`} controls={<Legend fills={[...FILLS]} />}>
      <Answered answer={answer} from={cluster}>
        {([capacity]) => <Stock capacity={capacity} />}
      </Answered>
    </Card>
  );
}
