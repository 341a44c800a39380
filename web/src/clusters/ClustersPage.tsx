import { Fragment } from "react";
import { ClusterChoice, useChosenClusters } from "../ui/ClusterChoice";
import { Page } from "../ui/Page";
import { AddClusterCard } from "./AddClusterCard";
import { CapacityCard } from "./CapacityCard";
import { QueueCard } from "./QueueCard";

export function ClustersPage({ clusters }: { clusters: string[] }) {
  return (
    <Page
      title="Clusters"
      about="What is free now, and what runs and waits."
      controls={<ClusterChoice clusters={clusters} />}
    >
      {useChosenClusters(clusters).map((cluster) => (
        <Fragment key={cluster}>
          <CapacityCard cluster={cluster} />
          <QueueCard cluster={cluster} />
        </Fragment>
      ))}
      <AddClusterCard clusters={clusters} />
    </Page>
  );
}
