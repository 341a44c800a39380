import { FirstStep } from "../ui/Page";

/** Shows only while ferry knows no scheduler. */
export function AddClusterCard({ clusters }: { clusters: string[] }) {
  if (clusters.some((cluster) => cluster !== "local")) return null;
  return (
    <div className="card">
      <FirstStep title="No cluster yet" commands={["ferry cluster add narval me@narval.alliancecan.ca"]}>
        ferry knows only this machine. Give it a name for your cluster, and the address that you use with ssh.
      </FirstStep>
    </div>
  );
}
