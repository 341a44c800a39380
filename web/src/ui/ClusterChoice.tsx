import { NativeSelect } from "@mantine/core";
import { useAddress } from "../text/address";

/** The one cluster that the address names, or else all of them. */
export function useChosenClusters(clusters: string[]): string[] {
  const chosen = useAddress().query.get("on");
  return chosen ? [chosen] : clusters;
}

export function ClusterChoice({ clusters }: { clusters: string[] }) {
  const { query, change } = useAddress();
  const chosen = query.get("on") ?? "";
  const names = [...new Set([...clusters, chosen])].filter(Boolean);
  if (names.length < 2) return null;
  return (
    <NativeSelect
      aria-label="Cluster"
      data={[{ value: "", label: "All clusters" }, ...names]}
      value={chosen}
      onChange={(event) => change({ on: event.currentTarget.value, run: null })}
    />
  );
}
