// Targets against recent use: the user's own accounts, and the groups that use the most.
import { SimpleGrid, Stack, Text } from "@mantine/core";
import type { Share, Standing } from "../api/clusters";
import { amount, capitalized, percent } from "../text/format";
import { Legend, Meter } from "../ui/Bar";
import { type Column, DataTable } from "../ui/DataTable";
import { Figure, Subheading } from "../ui/Page";
import { BLUE } from "../ui/states";

const TARGET = { label: "Target", colour: "#7d8894", pattern: "hatched" } as const;
const USE = { label: "Recent use", colour: BLUE };

/** Shares of a large cluster are tiny, so the bars are drawn against the largest of them. */
function largestOf(shares: Share[]): number {
  return Math.max(...shares.flatMap(({ target, use }) => [target ?? 0, use ?? 0])) || 1;
}

function Balance({ share: { target, use }, scale }: { share: Share; scale: number }) {
  return (
    <Stack gap={3}>
      {target !== null && <Meter part={target / scale} fill={TARGET} label={`Target ${percent(target)}`} />}
      {use !== null && <Meter part={use / scale} fill={USE} label={`Recent use ${percent(use)}`} />}
    </Stack>
  );
}

export function OwnAccounts({ accounts }: { accounts: Standing["accounts"] }) {
  return (
    <>
      <div className="halves">
        {accounts.map((account) => (
          <Stack key={account.name} component="article" className="card name" gap="xs">
            <Subheading>{account.name}</Subheading>
            <SimpleGrid component="dl" cols={3} m={0}>
              <Figure
                label="Priority"
                value={account.priority?.toFixed(2) ?? amount(null)}
                note="1 is the best"
              />
              <Figure label="Target" value={percent(account.target)} />
              <Figure label="Recent use" value={percent(account.use)} />
            </SimpleGrid>
            <Balance share={account} scale={largestOf(accounts)} />
            {account.meaning && <Text>{capitalized(account.meaning)}.</Text>}
          </Stack>
        ))}
      </div>
      <Legend fills={[TARGET, USE]} />
    </>
  );
}

export function HeaviestGroups({ groups }: { groups: Standing["heaviest"] }) {
  const scale = largestOf(groups);
  const columns: Column<(typeof groups)[number]>[] = [
    { title: "Group", cell: (group) => group.name },
    {
      title: "Target and use",
      cell: (group) => <Balance share={group} scale={scale} />,
      width: "45%",
      isDetail: true,
    },
    { title: "Target", cell: (group) => percent(group.target), isNumber: true },
    { title: "Use", cell: (group) => percent(group.use), isNumber: true },
    { title: "Cores now", cell: (group) => amount(group.running_cpus), isNumber: true },
  ];
  return (
    <Stack gap={4} mt="xs">
      <Subheading>The heaviest groups</Subheading>
      <DataTable label="The heaviest groups" columns={columns} rows={groups} keyOf={(_, row) => row} />
    </Stack>
  );
}
